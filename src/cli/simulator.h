// Made-up sensors for a demo. Each fills in a template once a second: {{sensor}} with its number
// from 1, {{id}} with a number of the message's own, {{time}}, and {{value}} with a wandering one.
#pragma once

#include "node/node.h"

typedef struct Simulator Simulator;

// Starts with the last few minutes, so that windows are full. Borrows the template.
MUST_USE Simulator *simulator_start(Stream *stream, Str template);
void simulator_stop(Simulator *simulator);
