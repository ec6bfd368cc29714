# An image for a job's `container:`, with ROCm, rocprofv3, the thread-trace decoder and kernelgate.
# Build the image from the repository's root:
#
#   docker build -f examples/runner/Dockerfile --build-arg DECODER_SHA256=... -t REGISTRY/IMAGE .
#   docker push REGISTRY/IMAGE
#
# The Actions runner always pulls a job's image, and fails on one that is only local.
# Take DECODER_SHA256 from a copy of the decoder's package that you trust.
# apt verifies everything else against its signed indexes.
FROM rocm/dev-ubuntu-24.04:7.2.4@sha256:bdc8e61026cbb844ede93d44d2c50055f51ebb2041906b60182bf3bee3139054 AS rocm
SHELL ["/bin/bash", "-o", "pipefail", "-c"]
ARG DEBIAN_FRONTEND=noninteractive

FROM rocm AS build
COPY . /source
RUN /source/scripts/package.sh

FROM rocm
ARG DECODER_VERSION=0.1.6
ARG DECODER_SHA256
COPY --from=build /source/dist/*.deb /tmp/kernelgate.deb
# rocprofiler-sdk needs no version here: the base image's apt source offers only one ROCm version.
RUN : "${DECODER_SHA256:?give --build-arg DECODER_SHA256}" \
    && apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl git rocprofiler-sdk \
    && curl --fail --location --output /tmp/decoder.deb \
        "https://github.com/ROCm/rocprof-trace-decoder/releases/download/$DECODER_VERSION/rocprof-trace-decoder-ubuntu-24.04-$DECODER_VERSION-Linux.deb" \
    && echo "$DECODER_SHA256  /tmp/decoder.deb" | sha256sum --check \
    && apt-get install -y --no-install-recommends /tmp/decoder.deb /tmp/kernelgate.deb \
    && SUDO_FORCE_REMOVE=yes dpkg --purge sudo \
    && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
    && echo /opt/rocm/lib >/etc/ld.so.conf.d/rocm.conf \
    && ldconfig

# The user id of the Actions runner on the host. That user owns the workspace.
ARG RUNNER_UID=1001
RUN useradd --non-unique --uid "$RUNNER_UID" --create-home runner
USER runner
ENV PATH=/opt/rocm/bin:$PATH
RUN kernelgate --version && rocprofv3 --version && ldconfig -p | grep librocprof-trace-decoder
