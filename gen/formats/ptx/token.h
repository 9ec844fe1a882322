// The words of PTX. A token points into the text that it was taken from, and any text can be read.
#pragma once

#include "base/list.h"

// Takes the next word, string, comment or sign off `rest`. Empty at the end.
Bytes token_next_any(Bytes *rest);
// The same, past comments.
Bytes token_next(Bytes *rest);
bool token_is_comment(Bytes token);
// Neither a directive, a register, a number nor a sign.
bool token_is_name(Bytes token);
// The same, or a name that starts with '%', as a declaration may give to anything.
bool token_is_identifier(Bytes token);
// Directives need no space between them: ".param.u64" has the words "param" and "u64".
StrList token_words(Bytes token);
// The comment without its white space.
const char *comment_words(Bytes comment);
// Whether two texts differ in white space at most.
bool tokens_equal(Bytes a, Bytes b);
// Line information, and the labels that only debug sections use.
bool line_is_debug(Bytes line);
void add_without_debug_lines(Buffer *out, Bytes text);
// With a question mark for each byte of a comment that is not ASCII, which ptxas refuses even there.
const char *with_ascii_comments(const char *text);
// Without a byte-order mark and carriage returns.
const char *text_from_any_editor(const char *text);
