# From the repository's root: docker build -f deploy/Dockerfile --build-arg VERSION=1.0.0 -t waypost .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION=dev
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/bin/ ./cmd/... \
    && mkdir /out/data

# The programs are static. BusyBox is here for the wget that health checks use.
FROM busybox:1.37-musl
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/ /usr/local/bin/
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV WAYPOST_LISTEN=:8080 WAYPOST_OPS_LISTEN=:9180 WAYPOST_DATA_DIR=/data
EXPOSE 8080 9180
HEALTHCHECK --interval=10s --timeout=3s --start-period=60s \
    CMD wget -q -O /dev/null "http://127.0.0.1:${WAYPOST_OPS_LISTEN##*:}/readyz"
CMD ["waypost", "serve"]
