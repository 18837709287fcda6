/* test/check_input_keys.c: the table of keys is consistent, and every row can be written. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "input/reader.h"

static input_phrase written_name(const input_key *key)
{
    input_phrase name = {0};
    input_phrase_add(&name, "%s", key->name);
    if (key->numbered)
        name.text[strlen(name.text) - 1] = '7';
    return name;
}

static const char *some_value(const input_key *key)
{
    if (key->preset)
        return key->preset;
    return key->form.kind == VALUE_WORD ? key->form.words[0].text : "1";
}

/* One assignment in a block of the given type. */
static input_phrase document_with(const char *name, const char *value, input_block_type type)
{
    const input_block_kind *kind = input_block_kinds;
    while (kind->begin && !(kind->types & SCOPE_OF(type)))
        kind++;
    input_phrase text = {0};
    input_phrase_add(&text, "%s %s\n%s = %s\n%s", kind->begin ? kind->begin : "",
                     input_block_names[type], name, value, kind->begin ? kind->end : "");
    return text;
}

static void assert_reads_as(const input_key *key, const char *name, input_block_type type)
{
    const input_phrase text = document_with(name, some_value(key), type);
    input_document document;
    failure why;
    if (!input_read(&document, (input_file){"in", text.text, strlen(text.text)}, NULL, false, &why))
        fail_msg("%s", why.text);
    const input_block *block = &document.block[document.blocks - 1];
    assert_int_equal(block->type, type);
    if (!block->first || block->first->key != key)
        fail_msg("another row hides %s", text.text);
    input_release(&document);
}

static void every_key_reads_in_every_block_that_takes_it(void **state)
{
    (void)state;
    for (const input_key *key = input_keys; key->name; key++) {
        for (int type = 0; type < BLOCK_TYPES; type++) {
            if (!(key->scope & SCOPE_OF(type)))
                continue;
            assert_reads_as(key, written_name(key).text, type);
            if (key->alias)
                assert_reads_as(key, key->alias, type);
        }
    }
}

static void every_key_can_be_documented(void **state)
{
    (void)state;
    for (const input_key *key = input_keys; key->name; key++) {
        assert_true(key->meaning && *key->meaning);
        assert_true(*input_scope_phrase(key->scope).text);
        assert_true(*input_form_phrase(&key->form).text);
        assert_true(key->preset || key->status != INPUT_UNAVAILABLE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_key_reads_in_every_block_that_takes_it),
        cmocka_unit_test(every_key_can_be_documented),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
