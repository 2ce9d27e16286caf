#pragma once
// Feeds a demo's streams from their scenarios: first their history, and then in real time.

#include "node/node.h"

typedef struct Simulator Simulator;

Simulator *simulator_start(Node *node, Str example);
void simulator_stop(Simulator *simulator);
