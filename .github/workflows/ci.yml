name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: Lint and test on ${{ matrix.servers }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: golang:1.27.5-bookworm
      options: --init --shm-size=1g
    strategy:
      fail-fast: false
      matrix:
        include:
          - {servers: MariaDB 10.11 and RabbitMQ 3.10, argument: ""}
          - {servers: MySQL 8.4 and RabbitMQ 4, argument: newer}
    steps:
      - uses: actions/checkout@v6
      - name: Trust the checkout, which the runner's user owns
        run: git config --system --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run ${{ matrix.argument }}

  compose:
    name: docker compose up with ${{ matrix.strategy }}
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        include:
          - {strategy: pessimistic, profiles: ""}
          - {strategy: zookeeper, profiles: lab}
    env:
      LOCKSTOCK_STRATEGY: ${{ matrix.strategy }}
      COMPOSE_PROFILES: ${{ matrix.profiles }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v6
      - run: docker build --check .
      - run: docker compose up --wait
      - name: Order across both instances, and find the order after down and up
        run: |
          bearer=$(docker compose exec -T app1 lockstock jwt --user alice)
          call() { curl --silent --show-error --fail-with-body --header "Authorization: Bearer $bearer" "$@"; }
          token=$(call --request POST http://127.0.0.1:8080/v1/order-tokens | jq -r .token)
          jq -n --arg token "$token" \
            '{token: $token, items: [{sku: "mug", quantity: 1}], receiver: {name: "Alice", mobile: "555-0100"}}' |
            call --json @- http://127.0.0.1:8081/v1/orders | jq -e '.status == "pending"'
          docker compose down
          docker compose up --wait
          call "http://127.0.0.1:8080/v1/orders/$token" | jq -e '.status == "pending"'
          docker compose exec -T app2 lockstock audit
      - if: failure()
        run: docker compose logs
