ARG BASE
FROM ${BASE}
COPY requirements.txt /
RUN python3 -m venv /venv && /venv/bin/pip install --no-cache-dir --quiet --requirement /requirements.txt
ENV PATH=/venv/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
COPY product /product
# A path file, since the sandbox's workers start with an empty environment.
RUN python -c "import site; open(site.getsitepackages()[0] + '/product.pth', 'w').write('/product')" \
 && python -m compileall -q /product
