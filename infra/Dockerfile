FROM python:3.14.8-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/reviewpulse \
    && /opt/reviewpulse/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM build AS build-train
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends g++ && rm -r /var/lib/apt/lists \
    && /opt/reviewpulse/bin/pip install --no-cache-dir --constraint constraints.txt ".[train]" \
    && /opt/reviewpulse/bin/python -m reviewpulse.infra.gensim_build

FROM python:3.14.8-slim-bookworm AS runtime
RUN useradd --create-home --uid 10001 reviewpulse && install -d -o reviewpulse /models /data
ENV PATH=/opt/reviewpulse/bin:$PATH
USER 10001
WORKDIR /data
ENTRYPOINT ["reviewpulse"]

# With TensorFlow and gensim, for the `train` profile.
FROM runtime AS train
COPY --from=build-train /opt/reviewpulse /opt/reviewpulse

FROM runtime AS serve
COPY --from=build /opt/reviewpulse /opt/reviewpulse
