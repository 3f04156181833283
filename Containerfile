# An image that serves /etc/cli2mcp/config.yaml on port 8080, for a proxy that provides TLS. See docs/team.md.
#
#   make build && docker build -f Containerfile -t cli2mcp bin
#
# BASE is any image with a shell and the programs to serve.
ARG BASE=debian:stable-slim
FROM $BASE

USER root
# An identity provider is reached over TLS.
RUN [ -e /etc/ssl/certs/ca-certificates.crt ] || { \
      apt-get update && apt-get install -y --no-install-recommends ca-certificates && rm -rf /var/lib/apt/lists/*; }
RUN echo cli2mcp:x:10001:10001::/var/lib/cli2mcp:/usr/sbin/nologin >>/etc/passwd && \
    echo cli2mcp:x:10001: >>/etc/group && \
    mkdir -p -m 700 /var/lib/cli2mcp && chown 10001:10001 /var/lib/cli2mcp
COPY cli2mcp /usr/local/bin/

USER 10001:10001
ENV HOME=/var/lib/cli2mcp
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/cli2mcp"]
CMD ["--config", "/etc/cli2mcp/config.yaml", "--strict", "--http", "0.0.0.0:8080", "--behind-proxy"]
