/* input/reader.h: from the bytes of an input file to a document. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "input/document.h"

/* Check the syntax, that each key is in a block that takes it, and that each value has its key's
 * form; what the values add up to is not judged. The arguments are those of run_describe, and the
 * document's log keeps them. Release the document afterwards, whether this succeeds or not. */
bool input_read(input_document *document, input_file input, FILE *notes, bool echo, failure *why);

void input_release(input_document *document);

#endif
