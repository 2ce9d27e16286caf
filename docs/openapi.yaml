openapi: 3.0.3
info:
  title: wesp
  version: 0.1.0
  description: >
    A node for a Web of RDF streams; http.md has the details. An unknown parameter is an error,
    unless its name starts with `_`.
  license: {name: Apache-2.0}
servers:
  - url: http://127.0.0.1:9377
security: [{}, {bearer: []}, {accessToken: []}]

paths:
  /:
    get:
      operationId: getCatalog
      summary: The DCAT catalog of streams, and the query service
      responses: &described
        "200": {$ref: "#/components/responses/Rdf"}
        default: &problem {$ref: "#/components/responses/Problem"}

  /streams:
    get:
      operationId: listStreams
      summary: The same catalog
      responses: *described

  /streams/{name}:
    parameters: &named [{$ref: "#/components/parameters/name"}]
    get:
      operationId: getDescriptor
      summary: The stream's descriptor
      responses: *described
    put:
      operationId: putStream
      summary: Create a stream, or replace its settings
      requestBody:
        content:
          application/json:
            schema: {type: object, description: The keys of a stream in configuration.md.}
            example: {title: Air quality, lateness: 2s}
      responses: &defined
        "200": {$ref: "#/components/responses/Rdf"}
        "201": {$ref: "#/components/responses/Rdf"}
        default: *problem
    post:
      operationId: publish
      summary: Append elements, all or none; the answer comes once they are on disk
      parameters:
        - name: until
          in: query
          description: Afterwards move the watermark past this time, or `now`. The body may be empty.
          schema: {type: string}
        - name: Idempotency-Key
          in: header
          description: A request that is repeated with the same key within a day is taken once.
          schema: {type: string, maxLength: 255}
      requestBody:
        description: RDF or, for a stream with a mapping, CSV or JSON.
        content:
          application/ld+json: {}
          application/x-ndjson: {}
          application/trig: {}
          application/n-quads: {}
          text/turtle: {}
          application/n-triples: {}
          application/json: {}
          text/csv: {}
      responses:
        "200":
          description: The receipt
          content:
            application/json: {schema: {$ref: "#/components/schemas/Receipt"}}
        "422":
          description: An element breaks the stream's shapes; in Turtle, the validation report
          content:
            application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}
            text/turtle: {}
        default: *problem
    delete:
      operationId: deleteStream
      summary: Remove the stream with its elements; refused while a query reads it
      responses: &removed
        "204": {description: Removed}
        default: *problem

  /streams/{name}/ws:
    parameters: *named
    get:
      operationId: subscribeByWebSocket
      summary: Subscribe, for one element in each text frame
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/fill"
        - $ref: "#/components/parameters/incarnation"
      responses: &upgraded
        "101": {description: A WebSocket}
        default: *problem

  /streams/{name}/sse:
    parameters: *named
    get:
      operationId: subscribeByEvents
      summary: Subscribe by Server-Sent Events
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/incarnation"
        - {name: Last-Event-ID, in: header, description: Go on after this event., schema: {type: string}}
      responses:
        "200":
          description: An event for each element
          content: {text/event-stream: {}}
        default: *problem

  /streams/{name}/publish:
    parameters: *named
    get:
      operationId: publishByWebSocket
      summary: Publish by WebSocket; each message is answered with its receipt or its problem
      responses: *upgraded

  /streams/{name}/elements:
    parameters: *named
    get:
      operationId: getElements
      summary: A page of elements
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/limit"
        - $ref: "#/components/parameters/fill"
        - $ref: "#/components/parameters/incarnation"
        - name: after
          in: query
          description: With `order=time`, go on after this position.
          schema: {type: integer}
      responses: &paged
        "200": {$ref: "#/components/responses/Page"}
        default: *problem

  /streams/{name}/elements/{position}:
    parameters:
      - $ref: "#/components/parameters/name"
      - {name: position, in: path, required: true, schema: {type: integer, minimum: 0}}
    get:
      operationId: getElement
      summary: One element
      responses: *described

  /streams/{name}/rejects:
    parameters: *named
    get:
      operationId: getRejects
      summary: A page of the messages that were refused, with the reasons
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/until"
        - $ref: "#/components/parameters/limit"
      responses: *paged

  /streams/{name}/shapes:
    parameters: *named
    get:
      operationId: getShapes
      summary: The SHACL shapes that each element must fit
      responses: *described

  /streams/{name}/lineage:
    parameters: *named
    get:
      operationId: getLineage
      summary: Where the stream's fields come from, or what depends on one
      parameters:
        - {name: format, in: query, schema: {type: string, enum: [json, text, dot, prov]}}
        - {name: of, in: query, description: A predicate or a column, schema: {type: string}}
      responses:
        "200":
          description: The lineage
          content: {application/json: {}, text/plain: {}, text/vnd.graphviz: {}, text/turtle: {}}
        default: *problem

  /streams/{name}/ldes:
    parameters: *named
    get:
      operationId: getLdesPage
      summary: A page of the stream as a Linked Data Event Stream
      parameters:
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/incarnation"
      responses:
        "200":
          description: Up to 250 elements
          content: {application/trig: {}}
        default: *problem

  /queries:
    get:
      operationId: listQueries
      summary: Every query's status
      responses:
        "200":
          description: The statuses
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Status"}}}
        default: *problem

  /queries/{name}:
    parameters: *named
    get:
      operationId: getQuery
      summary: The query's text or, as JSON, its status
      responses:
        "200":
          description: A rule program's text is `text/plain`
          content:
            application/sparql-query: {}
            text/plain: {}
            application/json: {schema: {$ref: "#/components/schemas/Status"}}
        default: *problem
    put:
      operationId: putQuery
      summary: Register a query as the origin of the stream of the same name
      parameters:
        - name: from
          in: query
          description: With `start`, it reports on all retained history.
          schema: {type: string, enum: [start, now], default: now}
      requestBody:
        required: true
        content: {application/sparql-query: {schema: {type: string}}}
      responses: *defined
    post:
      operationId: controlQuery
      summary: Pause or restart the query, or add an observer
      parameters:
        - {name: action, in: query, schema: {type: string, enum: [pause, restart]}}
        - {name: callback, in: query, description: The URL to POST each element to., schema: {type: string}}
        - {name: callbackUrl, in: query, description: The same as `callback`., schema: {type: string}}
        - {name: url, in: query, description: The same as `callback`., schema: {type: string}}
      requestBody:
        description: The same fields, or a callback's URL by itself.
        content: {application/x-www-form-urlencoded: {}, application/json: {}, text/plain: {}}
      responses:
        "200":
          description: The new status
          content:
            application/json: {schema: {$ref: "#/components/schemas/Status"}}
        "201": {$ref: "#/components/responses/Observer"}
        default: *problem
    delete:
      operationId: deleteQuery
      summary: Remove the query with its stream
      responses: *removed

  /queries/{name}/observers:
    parameters: *named
    get:
      operationId: listObservers
      summary: The query's observers
      responses:
        "200":
          description: The observers
          content:
            application/json: {schema: {type: array, items: {$ref: "#/components/schemas/Observer"}}}
        default: *problem

  /queries/{name}/observers/{id}:
    parameters:
      - $ref: "#/components/parameters/name"
      - {name: id, in: path, required: true, schema: {type: string}}
    get:
      operationId: getObserver
      summary: One observer
      responses:
        "200": {$ref: "#/components/responses/Observer"}
        default: *problem
    delete:
      operationId: deleteObserver
      summary: Remove the observer
      responses: *removed

  /graphs/{name}:
    parameters: *named
    get:
      operationId: getGraph
      summary: A static graph
      responses: *described
    put:
      operationId: putGraph
      summary: Create or replace a static graph; running queries see the change
      requestBody:
        content:
          text/turtle: {}
          application/ld+json: {}
          application/n-triples: {}
          application/trig: {}
          application/n-quads: {}
          application/rdf+xml: {}
      responses:
        "201": {description: Created}
        "204": {description: Replaced}
        default: *problem
    delete:
      operationId: deleteGraph
      summary: Remove the graph
      responses: *removed

  /sparql:
    parameters:
      - {name: default-graph-uri, in: query, schema: {type: array, items: {type: string}}}
      - {name: named-graph-uri, in: query, schema: {type: array, items: {type: string}}}
    get:
      operationId: getSparql
      summary: Query static graphs, and windows as of now; without a query, the service description
      parameters:
        - {name: query, in: query, schema: {type: string}}
      responses: &answered
        "200": {$ref: "#/components/responses/Answer"}
        default: *problem
    post:
      operationId: postSparql
      summary: The same, with the query in the body
      requestBody:
        required: true
        content:
          application/sparql-query: {schema: {type: string}}
          application/x-www-form-urlencoded:
            schema: {type: object, required: [query], properties: {query: {type: string}}}
      responses: *answered

  /metrics:
    get:
      operationId: getMetrics
      summary: Prometheus metrics
      responses:
        "200":
          description: The text exposition format
          content: {text/plain: {}}
        default: *problem

  /healthz:
    get:
      operationId: getHealth
      summary: Readiness
      security: []
      responses:
        "200":
          description: Ready
          content: {text/plain: {}}
        default: *problem

  /boards:
    get:
      operationId: getBoards
      summary: The configured boards that the caller may see
      responses:
        "200": {description: The boards, content: {application/json: {}}}
        default: *problem

  /dashboard/{file}:
    parameters: [{name: file, in: path, required: true, schema: {type: string}}]
    get:
      operationId: getDashboardFile
      summary: One of the dashboard's files
      security: []
      responses:
        "200": {description: The file}
        default: *problem

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    accessToken: {type: apiKey, in: query, name: access_token}

  parameters:
    name:
      name: name
      in: path
      required: true
      schema: {type: string, pattern: "^[A-Za-z0-9_.-]+$", maxLength: 100}
    from:
      name: from
      in: query
      description: >
        `start`, `now`, a position or a time. The default is `now` for a subscription and `start`
        for a page.
      schema: {type: string}
    until:
      name: until
      in: query
      description: Leave out later timestamps, and end a subscription when the watermark passes it.
      schema: {type: string}
    order:
      name: order
      in: query
      schema: {type: string, enum: [arrival, time], default: arrival}
    limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 1, default: 10000}
    fill:
      name: fill
      in: query
      description: Between nodes, `MOMENT,SPAN,COUNT`; start early enough to fill a query's windows.
      schema: {type: string}
    incarnation:
      name: incarnation
      in: query
      description: From `Wesp-Incarnation`. The answer is 410 if the stream has since been made again.
      schema: {type: string}

  responses:
    Rdf:
      description: RDF, in the syntax that `Accept` asks for
      content:
        application/ld+json: {}
        text/turtle: {}
        application/n-triples: {}
        application/trig: {}
        application/n-quads: {}
    Answer:
      description: Results for SELECT and ASK, and otherwise RDF
      content:
        application/ld+json: {}
        text/turtle: {}
        application/n-triples: {}
        application/trig: {}
        application/n-quads: {}
        application/sparql-results+json: {}
        application/sparql-results+xml: {}
        text/csv: {}
        text/tab-separated-values: {}
    Page:
      description: One element a line, as JSON-LD
      headers:
        Link: {description: 'With `rel="next"`, while there is more.', schema: {type: string}}
        Wesp-Next: {description: The position to go on from., schema: {type: integer}}
        Wesp-After: {description: "With `order=time`, the next `after`.", schema: {type: integer}}
        Wesp-Incarnation: {description: Changes if the stream is made again., schema: {type: string}}
      content: {application/x-ndjson: {}, application/vnd.wesp.v1: {}}
    Observer:
      description: The observer
      content:
        application/json: {schema: {$ref: "#/components/schemas/Observer"}}
    Problem:
      description: What went wrong, and where
      content:
        application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}

  schemas:
    Receipt:
      type: object
      required: [accepted, duplicates, late, missed, next]
      properties:
        accepted: {type: integer}
        duplicates: {type: integer}
        late: {type: integer}
        missed: {type: integer, description: Late elements that a window had already closed on.}
        next: {type: integer, description: The next position.}
    Status:
      type: object
      required: [name, stream, status, query]
      properties:
        name: {type: string}
        stream: {type: string, description: The URL of its output.}
        status: {type: string, enum: [running, paused, waiting, stopped]}
        reason: {type: string}
        warnings: {type: array, items: {type: string}}
        memory: {type: integer, description: In bytes.}
        invalid_geometries: {type: integer}
        cluster:
          type: object
          description: In a cluster, how it runs.
          properties:
            plan: {type: string, enum: [per partition, partial aggregates, whole]}
            why: {type: string}
            worker: {type: string, description: "For an admin, the URL of its holder."}
        shares_with: {type: integer, description: How many other queries share its engine.}
        query: {type: string}
    Observer:
      type: object
      required: [id, callback, next]
      properties:
        id: {type: string, description: Its own URL.}
        callback: {type: string}
        next: {type: integer, description: The first position that it has not acknowledged.}
        trouble: {type: string}
    Problem:
      type: object
      required: [title, status, detail]
      properties:
        title: {type: string}
        status: {type: integer}
        detail: {type: string}
        line: {type: integer}
        column: {type: integer}
        excerpt: {type: string}
        report: {type: string, description: A SHACL validation report in Turtle.}
