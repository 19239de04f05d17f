# docker build --tag signwire:cpu .
# docker build --tag signwire:cuda --build-arg DEVICE=cuda .

FROM golang:1.26-bookworm AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ffmpeg python3-venv
WORKDIR /src
COPY . .
ARG DEVICE=cpu
# all-assets makes a model that cannot be downloaded an error, and not an image without it.
RUN --mount=type=cache,target=/root/.cache --mount=type=cache,target=/go/pkg/mod \
    SIGNWIRE_DEVICE="$DEVICE" make install assets=all-assets PREFIX=/opt/signwire

FROM debian:bookworm-slim
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates ffmpeg && rm -rf /var/lib/apt/lists/*
# The models are a layer of their own, which a new release of the program seldom changes.
COPY --from=build /opt/signwire/lib /usr/local/lib
COPY --from=build /opt/signwire/bin /usr/local/bin
ENV HOME=/tmp NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["signwire"]
CMD ["run", "--listen", "0.0.0.0:8080"]
