FROM python:3.12.15-slim-trixie

RUN useradd --create-home --uid 1000 keytrack && install -d -o keytrack /data
COPY . /source
RUN python -m venv /opt/keytrack && /opt/keytrack/bin/pip install --no-cache-dir -c /source/deploy/constraints.txt /source

# EXTRA=models adds the detectors, with the PyTorch of this index.
ARG EXTRA TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN if [ -n "$EXTRA" ]; then \
        pins="-c /source/deploy/constraints.txt -c /source/deploy/constraints-models.txt" && \
        /opt/keytrack/bin/pip install --no-cache-dir $pins --index-url "$TORCH_INDEX" torch torchvision && \
        /opt/keytrack/bin/pip install --no-cache-dir $pins "/source[$EXTRA]"; \
    fi

USER keytrack
ENV PATH=/opt/keytrack/bin:$PATH KEYTRACK_DATA=/data NUMBA_CACHE_DIR=/data/kernels HF_HOME=/data/models
WORKDIR /data
ENTRYPOINT ["keytrack"]
CMD ["serve", "--host", "0.0.0.0"]
