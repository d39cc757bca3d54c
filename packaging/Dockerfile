# From the repository's root: docker build --file packaging/Dockerfile --tag workstead .

FROM node:22-bookworm-slim AS web
WORKDIR /source/web
COPY web/package.json web/package-lock.json ./
RUN npm ci --no-audit --no-fund
COPY web ./
RUN npm run build

FROM rust:1.95-bookworm AS binary
WORKDIR /source
COPY Cargo.toml Cargo.lock ./
COPY .cargo .cargo
COPY crates crates
COPY packaging/apparmor packaging/apparmor
COPY --from=web /source/web/dist /web
RUN --mount=type=cache,target=/usr/local/cargo/registry --mount=type=cache,target=/source/target \
    PREBUILT_WEB=/web cargo build --release --locked --features scale && cp target/release/workstead /workstead

FROM debian:bookworm-slim
# Agents' commands have the programs of this image. For more, build yours from it.
# hadolint ignore=DL3008
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates curl git openssh-client python3 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 7340 --create-home workstead \
    && install --directory --owner=workstead --group=workstead --mode=700 /data
COPY --from=binary /workstead /usr/local/bin/workstead
USER 7340:7340
ENV HOME=/home/workstead LANG=C.UTF-8 WORKSTEAD_DATA=/data WORKSTEAD_LISTEN=0.0.0.0:7340
VOLUME /data
EXPOSE 7340
HEALTHCHECK --interval=5s --start-period=60s CMD ["curl", "--silent", "--fail", "--noproxy", "*", "http://127.0.0.1:7340/readyz"]
# Tini reaps what commands leave behind.
ENTRYPOINT ["tini", "--", "workstead"]
CMD ["serve"]
