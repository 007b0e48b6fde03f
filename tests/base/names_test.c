/* The version and the names of enum values, which programs may print or compare. */
#include "support/harness.h"

#include <hprof/base.h>

START_TEST(the_version_is_that_of_the_headers)
    {
        ck_assert_str_eq(hprof_version(), HPROF_VERSION);
    }
END_TEST

START_TEST(values_have_their_names)
    {
        ck_assert_str_eq(hprof_type_name(HPROF_TYPE_OBJECT), "object");
        ck_assert_str_eq(hprof_type_name(HPROF_TYPE_LONG), "long");
        ck_assert_str_eq(hprof_root_kind_name(HPROF_ROOT_JNI_GLOBAL), "jni-global");
        ck_assert_str_eq(hprof_root_kind_name(HPROF_ROOT_INFERRED), "inferred");
        ck_assert_str_eq(hprof_size_source_name(HPROF_SIZE_RECORDED), "recorded");
        ck_assert_str_eq(hprof_size_source_name(HPROF_SIZE_MODELLED), "modelled");
        ck_assert_str_eq(hprof_field_rules_name(HPROF_FIELD_RULES_JDK8), "jdk8");
        ck_assert_str_eq(hprof_field_rules_name(HPROF_FIELD_RULES_JDK25), "jdk25");
    }
END_TEST

START_TEST(other_values_have_none)
    {
        ck_assert_ptr_null(hprof_type_name(HPROF_TYPE_OBJECT + 1));
        ck_assert_ptr_null(hprof_type_name(HPROF_TYPE_LIMIT));
        ck_assert_ptr_null(hprof_root_kind_name(HPROF_ROOT_THREAD_OBJECT + 1));
        ck_assert_ptr_null(hprof_root_kind_name(HPROF_ROOT_INFERRED + 1));
        ck_assert_ptr_null(hprof_size_source_name(HPROF_SIZE_MODELLED + 1));
        ck_assert_ptr_null(hprof_field_rules_name(0));
        ck_assert_ptr_null(hprof_field_rules_name(HPROF_FIELD_RULES_JDK15_APPEND + 1));
    }
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, the_version_is_that_of_the_headers);
    tcase_add_test(tests, values_have_their_names);
    tcase_add_test(tests, other_values_have_none);
}
