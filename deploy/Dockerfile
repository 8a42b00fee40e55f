# From the checkout's root: docker build -f deploy/Dockerfile -t tagloom .
FROM python:3.11-slim-bookworm AS build
RUN apt-get update && apt-get install -y --no-install-recommends npm
COPY . /source
RUN python -m venv /opt/tagloom \
    && /opt/tagloom/bin/pip install --no-cache-dir -c /source/requirements.txt /source

FROM python:3.11-slim-bookworm
RUN useradd --system --uid 10001 --home-dir /var/lib/tagloom tagloom \
    && install -d -o tagloom -g tagloom -m 700 /var/lib/tagloom
COPY --from=build /opt/tagloom /opt/tagloom
ENV PATH=/opt/tagloom/bin:$PATH TAGLOOM_HOME=/var/lib/tagloom
USER tagloom
VOLUME /var/lib/tagloom
EXPOSE 8000
ENTRYPOINT ["tagloom"]
CMD ["web", "--host", "0.0.0.0"]
