/* Prints dates, times and durations in the ISO 8601 forms of java.time. */
#ifndef HP_JAVA_VALUES_TIMES_H
#define HP_JAVA_VALUES_TIMES_H

#include "java/values/fields.h"

hp_print_fn hp_print_instant, hp_print_duration, hp_print_period;
hp_print_fn hp_print_local_date, hp_print_local_time, hp_print_local_date_time;
hp_print_fn hp_print_offset_time, hp_print_offset_date_time, hp_print_zoned_date_time;
hp_print_fn hp_print_zone, hp_print_year, hp_print_year_month, hp_print_month_day;
/* Java prints these in a time zone whose rules a dump lacks, so they are printed as instants. */
hp_print_fn hp_print_date, hp_print_timestamp, hp_print_calendar;

#endif
