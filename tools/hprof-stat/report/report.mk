# Joins the page of `hprof-stat report` with its style and scripts, and turns it into the bytes of a
# C array. The page's security policy allows only the script with the hash that is computed here.

REPORT := tools/hprof-stat/report
GENERATED += $(BUILD)/generated/report_page.inc

REPORT_SCRIPTS := $(addprefix $(REPORT)/,base.js table.js icicle.js suspects.js threads.js \
	growth.js page.js)

$(BUILD)/generated/report.js: $(REPORT_SCRIPTS)
	@mkdir -p $(@D)
	cat $^ >$@

$(BUILD)/generated/report.html: $(REPORT)/page.html $(REPORT)/page.css $(BUILD)/generated/report.js
	hash=$$({ echo; cat $(word 3,$^); } | sha256sum | cut -c-64 | tr a-f A-F | basenc -d --base16 | base64) && \
	sed -e "s|@HASH@|$$hash|" -e '/^<style>$$/r $(word 2,$^)' -e '/^<script>$$/r $(word 3,$^)' $< >$@

$(BUILD)/generated/report_page.inc: $(BUILD)/generated/report.html
	od -An -v -tu1 $< | sed 's/[0-9]\+/&,/g' >$@

$(BUILD)/obj/tools/hprof-stat/report.o: $(BUILD)/generated/report_page.inc

# The scripts share one scope, so ESLint reads them joined, as they are in the page.
.PHONY: lint-scripts
lint: lint-scripts
lint-scripts: $(BUILD)/generated/report.js | $(filter deps,$(MAKECMDGOALS))
	NODE_PATH=/usr/share/nodejs eslint --format unix --config $(REPORT)/.eslintrc.json --stdin <$<
	tsc --project $(REPORT)
