// Writing to a stream that another worker holds. The worker that got the request does nearly all of
// the work: it checks the elements and stores their text. It then offers them to the holder, who
// drops the repeats, gives the rest their positions, and commits the receipt with them. An offer is
// addressed to one holder and repeated until its receipt is in the log, so it is taken just once,
// whoever fails.
#pragma once

#include "node/cluster/cluster.h"

// Takes over the batches. `reply` is filled before the intake's callback is called.
void forwarder_add(Stream *stream, const Intake *intake, Batches *batches, Buf *reply);
// These three allow NULL.
bool forwarder_is_busy(const Forwarder *forwarder);
void forwarder_tick(Forwarder *forwarder);
// Fails every offer that has no receipt yet. The holder may still take them.
void forwarder_free(Forwarder *forwarder, const char *reason);

// offers.c: the holder's side.
void offers_take(Cluster *cluster, int64_t sender, Unpacker *in);
