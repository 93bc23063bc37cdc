name: EventStoreDB

on:
  workflow_dispatch:
  push:
    branches: [main]
    paths: [libs/event-log/**, package-lock.json, .github/workflows/eventstoredb.yml]
  pull_request:
    paths: [libs/event-log/**, package-lock.json, .github/workflows/eventstoredb.yml]

permissions:
  contents: read

jobs:
  contract:
    name: Store contract on a real server
    runs-on: ubuntu-latest
    timeout-minutes: 15
    services:
      eventstoredb:
        image: docker.kurrent.io/eventstore/eventstoredb-ee:24.10
        ports: ['2113:2113']
        env:
          EVENTSTORE_CLUSTER_SIZE: '1'
          EVENTSTORE_NODE_PORT: '2113'
          EVENTSTORE_INSECURE: 'true'
    env:
      CHARTER_TEST_ESDB_URL: esdb://127.0.0.1:2113?tls=false
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      - run: npm ci
      - name: Wait for the server
        run: curl --fail --silent --retry 60 --retry-delay 1 --retry-all-errors http://127.0.0.1:2113/health/live
      - name: Run the contract, outage and copy tests
        run: node --experimental-vm-modules node_modules/jest/bin/jest.js --runInBand libs/event-log/src/stores --testNamePattern esdb
