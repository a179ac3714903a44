# This file has not been built or run by the project: it is untested.
#
#   podman build -t refrain .      (add --build-arg FEATURES=temporal for a worker)
#   podman run --rm -it --shm-size=1g -v refrain:/home/refrain refrain demo
#
# Chromium's sandbox needs user namespaces. Docker's default seccomp profile refuses them.

FROM rust:1.95-bookworm AS build
ARG FEATURES=""
WORKDIR /source
COPY Cargo.toml Cargo.lock README.md LICENSE-MIT LICENSE-APACHE ./
COPY docs docs
COPY guest-sdk guest-sdk
COPY recordings recordings
COPY runtime runtime
COPY tests tests
COPY wit wit
RUN cargo install --locked --path runtime/cli --features "$FEATURES" --root /installed

FROM debian:bookworm-slim
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates chromium-headless-shell fonts-liberation tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 refrain
COPY --from=build /installed/bin/refrain /usr/local/bin/refrain
# As root, Chromium would run without its sandbox.
USER refrain
WORKDIR /home/refrain
# tini reaps what a killed browser leaves.
ENTRYPOINT ["tini", "--", "refrain"]
CMD ["--help"]
