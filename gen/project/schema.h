// The key table as a JSON Schema, for editors.
#pragma once

const char *schema_text(void);
