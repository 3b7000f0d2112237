FROM python:3.12.15-slim-trixie

RUN useradd --create-home --uid 1000 keytrack && install -d -o keytrack /data
COPY . /source
RUN python -m venv /opt/keytrack && /opt/keytrack/bin/pip install --no-cache-dir -c /source/deploy/constraints.txt /source

USER keytrack
ENV PATH=/opt/keytrack/bin:$PATH KEYTRACK_DATA=/data NUMBA_CACHE_DIR=/data/kernels
WORKDIR /data
ENTRYPOINT ["keytrack"]
CMD ["serve", "--host", "0.0.0.0"]
