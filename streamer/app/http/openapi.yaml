openapi: 3.1.0
info:
  title: streamer
  version: "1"
  description: >-
    One worker's HTTP API. Each POST takes one record, or a list of up to 10,000, in a body of up to 8 MiB.
    One bad record refuses the whole request. The token is needed if the worker has one.
servers:
  - url: /
security:
  - {}
  - token: []

paths:
  /v1/enrich:
    post:
      operationId: enrich
      summary: Correct and score posts with the live model. Nothing is published, counted or kept.
      parameters:
        - name: explain
          in: query
          description: Add the spans that drove each label.
          schema: {type: boolean, default: false}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Post"
                - type: string
                - type: array
                  maxItems: 10000
                  items:
                    oneOf: [{$ref: "#/components/schemas/Post"}, {type: string}]
            example: {id: p1, source: reviews, text: The servce was terible}
      responses:
        "200":
          description: An event for one post; for a list, a list of events in the same order.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Event"
                  - {type: array, items: {$ref: "#/components/schemas/Event"}}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/feedback:
    post:
      operationId: sendFeedback
      summary: Add, replace or retract labels, for every worker.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Label"
                - {type: array, maxItems: 10000, items: {$ref: "#/components/schemas/Label"}}
            example: {source: reviews, id: p1, text: The servce was terible, label: negative}
      responses:
        "200": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/vocabulary:
    post:
      operationId: sendVocabulary
      summary: Protect words, force corrections or remove entries, for every worker.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "#/components/schemas/Entry"
                - type: string
                - type: array
                  maxItems: 10000
                  items:
                    oneOf: [{$ref: "#/components/schemas/Entry"}, {type: string}]
            example: {word: amazn, replacement: Amazon}
      responses:
        "200": {$ref: "#/components/responses/Accepted"}
        default: {$ref: "#/components/responses/Refusal"}

  /v1/model:
    get:
      operationId: model
      summary: What identifies this worker's model now.
      responses:
        "200":
          description: Workers with the same checksum have learned the same.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Model"}
        default: {$ref: "#/components/responses/Refusal"}

  /healthz:
    get:
      operationId: health
      summary: Fails if the worker should be restarted.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
        "503": {$ref: "#/components/responses/Status"}

  /readyz:
    get:
      operationId: readiness
      summary: Fails if the worker should get no requests.
      security: []
      responses:
        "200": {$ref: "#/components/responses/Status"}
        "503": {$ref: "#/components/responses/Status"}

  /metrics:
    get:
      operationId: metrics
      summary: Metrics for Prometheus.
      security: []
      responses:
        "200":
          description: The text format, or OpenMetrics if the Accept header asks for it.
          content:
            text/plain:
              schema: {type: string}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The worker's --http-token.}

  responses:
    Accepted:
      description: Kafka has the records. Each worker applies them a moment later.
      content:
        application/json:
          schema:
            type: object
            required: [accepted]
            properties:
              accepted: {type: integer, minimum: 0}
    Status:
      description: "`ok`, or what is wrong."
      content:
        application/json:
          schema:
            type: object
            required: [status]
            properties:
              status: {type: string}
    Refusal:
      description: >-
        400 for a bad record, 401 and 403 for access, 408 for a request that took over 30 seconds to arrive,
        413 and 431 past a limit, and 503 for one to send again.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error:
                type: object
                required: [reason, message, field, index]
                properties:
                  reason: {type: string, description: A fixed code, examples: [text_missing]}
                  message: {type: string}
                  field: {type: [string, "null"], description: The field at fault.}
                  index: {type: [integer, "null"], description: "The record at fault, from 0."}

  # deploy/asyncapi.yaml refers to these, as the topics carry the same records.
  schemas:
    Name:
      type: [string, number, "null"]
      maxLength: 2048
      description: A number is read as a string.

    Post:
      type: object
      description: Any other field is passed on, under the event's `meta`.
      required: [text]
      properties:
        text:
          type: [string, "null"]
          maxLength: 65536
          description: Empty, blank or null text gives an event whose `sentiment` is null.
        id: {$ref: "#/components/schemas/Name"}
        source: {$ref: "#/components/schemas/Name"}
        created_at: {type: [string, number, "null"], description: A date and time or a Unix time.}
        lang:
          type: [string, array, "null"]
          description: A post that states a language other than English is passed on untouched.

    Event:
      type: object
      required: [id, source, created_at, lang, text, corrected_text, corrections, spelling, sentiment, model, meta]
      properties:
        id: {type: string, description: "The post's, or else derived from its place."}
        source: {type: string}
        created_at:
          type: [string, "null"]
          format: date-time
          description: The post's own time in UTC, or else its Kafka record's.
        lang: {type: string, description: "`en`, another language as it was stated, or `und`."}
        text: {type: string}
        corrected_text: {type: string, description: "`text` with `corrections` applied."}
        corrections: {type: array, items: {$ref: "#/components/schemas/Correction"}}
        spelling:
          type: object
          required: [words, errors]
          properties:
            words: {type: integer, minimum: 0, description: "Without URLs, mentions, hashtags and numbers."}
            errors: {type: integer, minimum: 0, description: The corrections that were not forced.}
        sentiment:
          type: [object, "null"]
          description: Null for a post with no text, or in a language that the models do not cover.
          required: [label, scores]
          properties:
            label: {type: string, examples: [negative, neutral, positive]}
            scores: {type: object, additionalProperties: {type: number, minimum: 0, maximum: 1}}
            explanation:
              type: array
              description: Only over HTTP, with `explain`. The strongest comes first.
              items: {$ref: "#/components/schemas/Span"}
        model: {$ref: "#/components/schemas/Version"}
        meta: {type: object}

    Correction:
      type: object
      description: Positions count code points in `text`.
      required: [start_char, end_char, original, replacement, confidence]
      properties:
        start_char: {type: integer, minimum: 0}
        end_char: {type: integer, minimum: 0}
        original: {type: string}
        replacement: {type: string}
        confidence: {type: number, minimum: 0, maximum: 1, description: 1 only for a forced correction.}

    Span:
      type: object
      description: Positions count code points in `corrected_text`.
      required: [start_char, end_char, text, weight]
      properties:
        start_char: {type: integer, minimum: 0}
        end_char: {type: integer, minimum: 0}
        text: {type: string}
        weight: {type: number, description: What the span adds to the label's logit.}

    Label:
      type: object
      description: The same source and id again replace the label. Without an id, the text stands for one.
      required: [label]
      anyOf:
        - required: [text]
        - {required: [id], properties: {label: {type: "null"}}}
      properties:
        label: {type: [string, number, "null"], description: One of the model's labels. Null retracts.}
        text: {type: string, minLength: 1, maxLength: 65536}
        id: {$ref: "#/components/schemas/Name"}
        source: {$ref: "#/components/schemas/Name"}
        batch: {type: string, description: Names a group of labels to retract together.}

    Entry:
      type: object
      description: A word or phrase by itself is protected, in any case.
      required: [word]
      properties:
        word: {type: string, minLength: 1, maxLength: 100}
        replacement: {type: [string, "null"], maxLength: 2048, description: Forces this correction.}
        remove: {type: boolean, description: Removes the word's entry.}

    Version:
      type: object
      required: [base, revision, vocabulary]
      properties:
        base: {type: string, description: A hash of the spelling and sentiment models.}
        revision: {type: integer, description: How far the labels' changelog has been applied.}
        vocabulary: {type: integer, description: The same for the vocabulary.}

    Model:
      allOf:
        - $ref: "#/components/schemas/Version"
        - type: object
          required: [examples, checksum, labels, ignored]
          properties:
            examples: {type: integer, description: Live labels.}
            checksum: {type: string, description: Of the base and all that was learned.}
            labels: {type: array, items: {type: string}}
            ignored:
              type: object
              description: How many stored labels have each class that this base model lacks.
              additionalProperties: {type: integer}
