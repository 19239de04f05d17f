# The six stages and NATS on one machine, captioning the test bulletin or SOURCE at http://localhost:8080/:
#
#   export SIGNWIRE_OPERATOR_TOKEN=$(openssl rand -hex 16)
#   docker compose build && docker compose up
name: signwire

x-environment: &environment
  SIGNWIRE_NATS: nats://nats:4222
  SIGNWIRE_LISTEN: 0.0.0.0:8080
  SIGNWIRE_OPERATOR_TOKEN: ${SIGNWIRE_OPERATOR_TOKEN:?make one with openssl rand -hex 16}
  # Without it, the sources that the API sets are encrypted with the operator's token.
  SIGNWIRE_SECRET_KEY: ${SIGNWIRE_SECRET_KEY:-}

x-stage: &stage
  image: signwire:cpu
  pull_policy: never
  environment: *environment
  restart: unless-stopped
  stop_grace_period: 30s
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: [no-new-privileges:true]
  depends_on: [nats]

services:
  # It has no password, so publish none of its ports.
  nats:
    image: nats:2.15.3-alpine
    entrypoint: [nats-server]
    command: [--port, "4222", --jetstream, --store_dir, /var/lib/nats]
    restart: unless-stopped
    volumes: [record:/var/lib/nats]

  bulletin:
    <<: *stage
    command: [bulletin, --listen, "0.0.0.0:8554"]
    environment: {}

  ingest:
    <<: *stage
    command: [serve, ingest]
    environment:
      <<: *environment
      SIGNWIRE_SOURCE: ${SOURCE:-rtsp://bulletin:8554/bulletin}

  tracker:
    <<: *stage
    command: [serve, tracker]

  fsdetect:
    <<: *stage
    command: [serve, fsdetect]

  scene:
    <<: *stage
    command: [serve, scene]

  translator:
    <<: *stage
    command: [serve, translator]

  # PUBLIC_IP is an address of this machine, at which viewers reach it.
  captioner:
    <<: *stage
    build: .
    command: [serve, captioner]
    environment:
      <<: *environment
      SIGNWIRE_MEDIA_PORT: "8189"
      SIGNWIRE_PUBLIC_IP: ${PUBLIC_IP:-127.0.0.1}
    ports:
      - ${PUBLIC_IP:-127.0.0.1}:8080:8080
      - ${PUBLIC_IP:-127.0.0.1}:8189:8189/tcp
      - ${PUBLIC_IP:-127.0.0.1}:8189:8189/udp

volumes:
  record:
