/* What the build made of web/, embedded in the program. */
#ifndef ANALYZER_SERVE_ASSETS_H
#define ANALYZER_SERVE_ASSETS_H

#include "analyzer/input/source.h"

/* The whole page. It has no closing tags, so that a report can add its data. */
struct bytes asset_page(void);

/* The queries as a WebAssembly module. */
struct bytes asset_engine(void);

#endif
