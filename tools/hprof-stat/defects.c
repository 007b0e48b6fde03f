#include "hprof-stat/defects.h"

void begin_defects(struct call *call, const char *title)
{
    static const struct column columns[] = {
        {.name = "offset"}, {.name = "severity"}, {"message", .wrap = true}};
    output_table(
        call->output,
        &(struct table){.name = "defects", .title = title, COLUMNS(columns), .limit = call->limit});
}

bool add_defect(void *output, const struct hprof_defect *defect)
{
    static const char *const severities[] = {"note", "warning", "damage"};
    return OUTPUT_ROW(output, cell_count(defect->offset),
                      cell_marked(cell_text(severities[defect->severity]),
                                  defect->severity == HPROF_SEVERITY_DAMAGE),
                      cell_text(defect->message));
}
