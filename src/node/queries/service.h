#pragma once

#include "engine/service.h"

// Asks endpoints by the SPARQL 1.1 Protocol, blocking the thread that evaluates the query.
Service service_over_http(void);
