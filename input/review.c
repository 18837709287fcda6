/* The statuses of the table of keys, applied to a document. */
#include "input/describe.h"

static input_status status_of(const input_setting *setting)
{
    const input_key *key = setting->key;
    if (key->status == INPUT_UNAVAILABLE && setting->value.number == input_preset(key).number)
        return INPUT_IDLE;
    return key->status == INPUT_ACTIVE && setting->value.word ? setting->value.word->status
                                                              : key->status;
}

static bool review_setting(const input_log *log, const input_setting *setting)
{
    const input_key *key = setting->key;
    const char *name = setting->name, *text = setting->value.text;
    switch (status_of(setting)) {
    case INPUT_UNAVAILABLE:
        return REFUSE(log, setting->line,
                      "%s = %s is not available in this version: remove it to run with the default",
                      name, text);
    case INPUT_REPLACED:
        input_note(log, setting->line, "note: %s = %s runs as %s, which changes only the cost",
                   name, text, key->form.words[0].text);
        return true;
    case INPUT_DEAD:
        input_note(log, setting->line, "note: %s = %s is obsolete, and has no effect", name, text);
        return true;
    default:
        return true;
    }
}

static bool refuse_block(const input_log *log, const input_block *block)
{
    const input_scope others = block->kind->types & SCOPE_AVAILABLE;
    return REFUSE(log, block->line, "%s %s is not available in this version: remove the block%s%s",
                  block->kind->begin, input_block_names[block->type],
                  others ? ", or use one of " : "", input_scope_names(others).text);
}

bool input_review(const input_document *document, program_kind program)
{
    const unsigned me = 1U << program;
    for (int b = 0; b < document->blocks; b++) {
        const input_block *block = &document->block[b];
        if (block->kind && !(block->kind->programs & me))
            continue;
        if (block->kind && !(SCOPE_AVAILABLE & SCOPE_OF(block->type)))
            return refuse_block(&document->log, block);
        for (const input_setting *setting = block->first; setting; setting = setting->next) {
            const bool mine = !setting->key->only || setting->key->only & me;
            if (mine && !setting->overridden && !review_setting(&document->log, setting))
                return false;
        }
    }
    return true;
}
