// The numbers of XML Schema: reading, canonical writing and exact decimal arithmetic.
#pragma once

#include "base/buf.h"

// An xsd:decimal is a count of 10^-18, which reaches about 1.7e20.
typedef Int128 Decimal;
#define DECIMAL_ONE ((Decimal)1000000000000000000)

// Each is false for text outside the lexical space, or a value out of range.
MUST_USE bool integer_parse(Str text, Int128 *value);
// Digits past the eighteenth place are dropped.
MUST_USE bool decimal_parse(Str text, Decimal *value);
MUST_USE bool double_parse(Str text, double *value);

void integer_write(Buf *out, Int128 value);
void decimal_write(Buf *out, Decimal value);
// The canonical form, as in 1.5E0, with the fewest digits that read back as the same value.
void double_write(Buf *out, double value);
// The same from the spelling of a short number that is not whole. Otherwise false.
MUST_USE bool double_respell(Buf *out, Str text);
// The same for digits × 10^exponent, with from one to seventeen digits.
void scientific_write(Buf *out, uint64_t digits, int exponent);
void float_write(Buf *out, float value);
// The same digits as JavaScript and XPath write them: without an exponent from 1e-6 up to 1e21.
void double_write_plain(Buf *out, double value);

// False on overflow or division by zero. Results are cut, not rounded, to eighteen places.
MUST_USE bool decimal_multiply(Decimal a, Decimal b, Decimal *product);
MUST_USE bool decimal_divide(Decimal a, Decimal b, Decimal *quotient);
double decimal_to_double(Decimal value);
MUST_USE bool decimal_from_double(double value, Decimal *decimal);
