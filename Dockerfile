FROM golang:1.27.5-alpine3.24 AS build
WORKDIR /src
# Empty means Go's default. To use the host's: docker build --build-arg GOPROXY="$(go env GOPROXY)" .
ARG GOPROXY
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=0 go build -trimpath -tags nomsgpack -ldflags "-s -w -X main.version=$VERSION" -o /out/lockstock ./cmd/lockstock

FROM alpine:3.24.3
# A new named volume takes its owner from the folder that it is mounted on.
RUN adduser -D -H -u 10001 lockstock && mkdir /data && chown lockstock /data
COPY --from=build /out/lockstock /usr/local/bin/lockstock
USER 10001
WORKDIR /data
ENV LOCKSTOCK_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["lockstock", "ready"]
ENTRYPOINT ["lockstock"]
CMD ["serve"]
