// The writing of doubles in two stages, for whoever has several. Finding digits is a long chain of
// arithmetic, and chains overlap only while none waits to learn where the last one's text ended.
#pragma once

#include "base/buf.h"

#define FIGURES_TOGETHER 16

typedef struct {
  uint64_t first, second; // the sixteen digits after the point, as text
  int exponent;
  char lead;      // the digit before the point
  uint8_t places; // after the point, without trailing zeros but at least one
} Figures;

// For up to FIGURES_TOGETHER sizes, each finite and above zero.
void figures_find(const double *sizes, size_t count, Figures *figures);
// As double_write does.
void figures_write(Buf *out, const Figures *figures);
