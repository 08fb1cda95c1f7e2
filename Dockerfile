FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION=$VERSION

# For CI services that run a job's script in its image.
FROM alpine:3.22 AS shell
COPY --from=build /src/bin/ /usr/local/bin/
COPY LICENSE /usr/share/doc/drydock/
ENV DRYDOCK_CACHE_DIR=/tmp/drydock
USER 65532:65532
WORKDIR /repo

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /src/bin/ /usr/local/bin/
COPY LICENSE /usr/share/doc/drydock/
ENV DRYDOCK_CACHE_DIR=/tmp/drydock
USER 65532:65532
WORKDIR /repo
CMD ["kubectl-drydock_diff", "--help"]
