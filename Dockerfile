FROM python:3.13.14-slim-trixie AS base

FROM base AS build
RUN python -m venv /opt/remq
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.cache/pip \
    /opt/remq/bin/pip install --constraint constraints.txt .

FROM base
RUN useradd --uid 10001 --user-group --create-home remq
COPY --from=build /opt/remq /opt/remq
ENV PATH=/opt/remq/bin:$PATH \
    HOME=/home/remq \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /home/remq

# The default embedding model goes into the image, so that a container starts without the internet.
RUN python -c "from memory_ops.embedding.make import make_embedder; \
from memory_ops.settings.embedding import EmbeddingSettings; \
make_embedder(EmbeddingSettings()).embed(['ready'])"

# The data folder exists beforehand so that a volume mounted there belongs to this user.
RUN mkdir .remq

EXPOSE 8002
CMD ["remq", "serve", "--host", "0.0.0.0"]
