asyncapi: 3.0.0
info:
  title: streamer
  version: "1"
  description: >-
    The Kafka topics of a deployment. Delivery is at least once, and a repeated event has the same id.
    Each topic's name can be overridden. The two changelog topics and the replay topic are private to streamer.
defaultContentType: application/json

servers:
  kafka: {host: "127.0.0.1:9092", protocol: kafka}

channels:
  posts:
    address: "{prefix}.posts"
    description: Posts with the same key keep their order.
    parameters: &prefix
      prefix: {default: streamer, description: The workers' --prefix.}
    messages:
      post:
        payload: {$ref: "../streamer/app/http/openapi.yaml#/components/schemas/Post"}

  enriched:
    address: "{prefix}.enriched"
    description: >-
      An event keeps its post's key and headers, and goes to the post's partition number modulo this topic's count.
      A post with an empty, blank or null text gives an event whose sentiment is null.
      A tombstone is passed on as a tombstone.
    parameters: *prefix
    messages:
      event:
        payload: {$ref: "../streamer/app/http/openapi.yaml#/components/schemas/Event"}

  feedback:
    address: "{prefix}.feedback"
    parameters: *prefix
    bindings:
      kafka: {partitions: 1}
    messages:
      label:
        payload: {$ref: "../streamer/app/http/openapi.yaml#/components/schemas/Label"}

  vocabulary:
    address: "{prefix}.vocabulary"
    parameters: *prefix
    bindings:
      kafka: {partitions: 1}
    messages:
      entry:
        payload: {$ref: "../streamer/app/http/openapi.yaml#/components/schemas/Entry"}

  dead-letters:
    address: "{prefix}.dead-letters"
    description: A refused record with its own key, value and headers, and headers that say where from and why.
    parameters: *prefix
    messages:
      letter:
        contentType: application/octet-stream
        payload: {type: string, format: binary}
        headers:
          type: object
          required:
            - streamer.error.topic
            - streamer.error.partition
            - streamer.error.offset
            - streamer.error.timestamp
            - streamer.error.stage
            - streamer.error.reason
          properties:
            streamer.error.topic: {type: string}
            streamer.error.partition: &digits {type: string, pattern: "^-?[0-9]+$"}
            streamer.error.offset: *digits
            streamer.error.timestamp: *digits
            streamer.error.last_offset: *digits
            streamer.error.replays: *digits
            streamer.error.truncated:
              const: "true"
              description: The record could not be copied whole. The letter has at most the start of its value.
            streamer.error.stage:
              enum: [read, enrich, publish, feedback, vocabulary]
            streamer.error.reason:
              enum:
                - bad_utf8
                - bad_json
                - bad_row
                - not_an_object
                - record_too_large
                - too_deep
                - text_missing
                - text_not_a_string
                - text_too_long
                - bad_id
                - bad_source
                - ambiguous_time
                - label_missing
                - unknown_label
                - bad_entry
                - batch_too_large
                - bad_batch
                - output_too_large
                - internal_error

operations:
  readPosts: {action: receive, channel: {$ref: "#/channels/posts"}}
  readFeedback: {action: receive, channel: {$ref: "#/channels/feedback"}}
  readVocabulary: {action: receive, channel: {$ref: "#/channels/vocabulary"}}
  publishEvents: {action: send, channel: {$ref: "#/channels/enriched"}}
  publishDeadLetters: {action: send, channel: {$ref: "#/channels/dead-letters"}}
