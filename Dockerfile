FROM python:3.12.15-slim-trixie

RUN useradd --create-home --uid 1000 keytrack && install -d -o keytrack /data
COPY . /source
RUN python -m venv /opt/keytrack && /opt/keytrack/bin/pip install --no-cache-dir -c /source/deploy/constraints.txt /source

# EXTRA=models adds the detectors. uv knows where each of PyTorch's builds is kept.
ARG EXTRA TORCH_BACKEND=cpu
RUN if [ -n "$EXTRA" ]; then \
        /opt/keytrack/bin/pip install --no-cache-dir uv && \
        /opt/keytrack/bin/uv pip install --no-cache --python /opt/keytrack --torch-backend "$TORCH_BACKEND" \
            -c /source/deploy/constraints.txt -c /source/deploy/constraints-models.txt "/source[$EXTRA]"; \
    fi

USER keytrack
ENV PATH=/opt/keytrack/bin:$PATH KEYTRACK_DATA=/data NUMBA_CACHE_DIR=/data/kernels HF_HOME=/data/models
WORKDIR /data
ENTRYPOINT ["keytrack"]
CMD ["serve", "--host", "0.0.0.0"]
