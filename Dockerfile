# The server. Its database, unless MOOT_DATABASE_URL names one, and its local models are kept in /data.
FROM python:3.12-slim-bookworm

WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY src src
# hadolint ignore=DL3013
RUN pip install --no-cache-dir ".[server,chat]" \
    && useradd --create-home --uid 10001 moot \
    && install -d -o moot /data

USER 10001
WORKDIR /data
ENV MOOT_HOME=/data HF_HOME=/data/huggingface
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=30s CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/v1/health')"]
ENTRYPOINT ["moot"]
CMD ["serve", "--host", "0.0.0.0"]
