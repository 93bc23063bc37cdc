# One image for every service. Build it from the root of the checkout: docker build -f infra/Dockerfile -t agent-charter .
FROM node:24-slim AS build
WORKDIR /opt/charter
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN node tools/build.mjs && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM node:24-slim
WORKDIR /opt/charter
COPY --from=build /opt/charter/node_modules node_modules
COPY --from=build /opt/charter/package.json /opt/charter/LICENSE ./
COPY --from=build /opt/charter/bin bin
COPY --from=build /opt/charter/dist dist
RUN ln -s /opt/charter/bin/charter.js /usr/local/bin/charter
# Nothing is written outside /tmp, so the root file system can be read-only.
ENV NODE_ENV=production HOME=/tmp
# By number, so that Kubernetes can tell that it is not root.
USER 1000:1000
EXPOSE 7700
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:7700/readyz').then((reply) => process.exit(reply.ok ? 0 : 1))"]
ENTRYPOINT ["charter"]
