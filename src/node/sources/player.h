// The origin of a stream that replays a file. It reads on the thread pool.
#pragma once

#include "node/stream.h"

void player_start(Stream *stream);
void player_free(Player *player);
// Why it has stopped before the end, or NULL.
const char *player_trouble(const Player *player);
