/* Gives each function the names under which it is shown. */
#ifndef ANALYZER_ENGINE_MODEL_SPELLING_SPELLING_H
#define ANALYZER_ENGINE_MODEL_SPELLING_SPELLING_H

#include "analyzer/engine/model/model.h"

/* Fills `model->spellings`, once all functions are known. */
void model_spell_functions(struct model *model);

/* The parameters of a method's descriptor as source has them, in the arena: "(int, String[])", or
 * with `is_qualified` "(int, java.lang.String[])". NULL if it is no descriptor. */
const char *spell_parameters(const char *descriptor, bool is_qualified, struct arena *arena);

#endif
