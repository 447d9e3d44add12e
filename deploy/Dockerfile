# From the repository's root: docker build --file deploy/Dockerfile --tag croupier:0.2.0 .
FROM rust:1.95-slim-trixie AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/usr/local/cargo/registry \
    --mount=type=cache,target=/source/target \
    cargo build --release --locked --bin croupier \
    && install --strip target/release/croupier /croupier

# The C library and root certificates, with no shell. Its Debian release must match the builder's.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /croupier /usr/local/bin/croupier
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
# `serve` keeps its SQLite file here.
WORKDIR /home/nonroot
ENV CROUPIER_LISTEN=0.0.0.0:8080
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/croupier"]
