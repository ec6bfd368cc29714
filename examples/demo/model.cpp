// A small convolutional image classifier on oneDNN 2.6 or 3.x, with random weights.
// Prints its inference rate.
//
// With PLAIN_LAYOUT, the convolutions use NCHW instead of the blocked layout that oneDNN would
// choose. That change looks harmless in a diff, but rules out oneDNN's vectorized kernels.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <oneapi/dnnl/dnnl.hpp>
#include <random>
#include <span>
#include <unordered_map>
#include <vector>

namespace {

using dnnl::memory;
using Tag = memory::format_tag;

constexpr auto kInference = dnnl::prop_kind::forward_inference;
constexpr memory::dim kImageSize = 64;
constexpr memory::dim kClasses = 100;

memory::desc floats(const memory::dims& dims, Tag tag) {
  return {dims, memory::data_type::f32, tag};
}

memory::dims dims_of(const memory& tensor) {
#if DNNL_VERSION_MAJOR >= 3
  return tensor.get_desc().get_dims();
#else
  return tensor.get_desc().dims();
#endif
}

std::span<float> values_of(const memory& tensor) {
  return {static_cast<float*>(tensor.get_data_handle()),
          tensor.get_desc().get_size() / sizeof(float)};
}

/// oneDNN 3 dropped the separate operation descriptor.
template <typename Primitive, typename... Arguments>
auto plan(const dnnl::engine& engine, const dnnl::primitive_attr& attributes,
          const Arguments&... arguments) {
  using Plan = typename Primitive::primitive_desc;
#if DNNL_VERSION_MAJOR >= 3
  return Plan(engine, kInference, arguments..., attributes);
#else
  return Plan(typename Primitive::desc(kInference, arguments...), attributes, engine);
#endif
}

dnnl::primitive_attr with_relu() {
  dnnl::post_ops relu;
#if DNNL_VERSION_MAJOR >= 3
  relu.append_eltwise(dnnl::algorithm::eltwise_relu, 0, 0);
#else
  relu.append_eltwise(1, dnnl::algorithm::eltwise_relu, 0, 0);
#endif
  dnnl::primitive_attr attributes;
  attributes.set_post_ops(relu);
  return attributes;
}

class Network {
 public:
  explicit Network(memory::dim batch)
      : output_(random_tensor(floats({batch, 3, kImageSize, kImageSize}, Tag::nchw), 1)) {
    convolve(32, 3, 1);
    for (const memory::dim channels : {32, 64, 128}) {
      convolve(channels, 3, 2);
      convolve(channels, 3, 1);
      convolve(2 * channels, 1, 1);
    }
    average();
    classify();
  }

  void infer() {
    for (const auto& [primitive, arguments] : steps_) primitive.execute(stream_, arguments);
    stream_.wait();
  }

  [[nodiscard]] std::span<const float> scores() const { return values_of(output_); }

 private:
  struct Step {
    dnnl::primitive primitive;
    std::unordered_map<int, memory> arguments;
  };

  memory random_tensor(const memory::desc& layout, memory::dim fan_in) {
    memory tensor(layout, engine_);
    const float reach = std::sqrt(6 / static_cast<float>(fan_in));
    std::uniform_real_distribution<float> uniform(-reach, reach);
    std::ranges::generate(values_of(tensor), [&] { return uniform(random_); });
    return tensor;
  }

  /// The output so far, converted if the next layer wants another layout.
  memory input_as(const memory::desc& layout) {
    if (output_.get_desc() == layout) return output_;
    memory converted(layout, engine_);
    steps_.push_back(
        {dnnl::reorder(output_, converted), {{DNNL_ARG_FROM, output_}, {DNNL_ARG_TO, converted}}});
    return converted;
  }

  template <typename Primitive, typename Plan>
  void add_layer(const Plan& layer, memory::dim fan_in) {
    Step step{Primitive(layer), {{DNNL_ARG_SRC, input_as(layer.src_desc())}}};
    if (fan_in > 0)
      step.arguments[DNNL_ARG_WEIGHTS] =
          random_tensor(layer.query_md(dnnl::query::weights_md), fan_in);
    output_ = step.arguments[DNNL_ARG_DST] = memory(layer.dst_desc(), engine_);
    steps_.push_back(step);
  }

  void convolve(memory::dim channels, memory::dim size, memory::dim stride) {
    const memory::dims in = dims_of(output_);
    const memory::dims padding{size / 2, size / 2};
    const Tag layout = PLAIN_LAYOUT ? Tag::nchw : Tag::any;
    add_layer<dnnl::convolution_forward>(
        plan<dnnl::convolution_forward>(
            engine_, with_relu(), dnnl::algorithm::convolution_direct, floats(in, layout),
            floats({channels, in[1], size, size}, Tag::any),
            floats({in[0], channels, in[2] / stride, in[3] / stride}, layout),
            memory::dims{stride, stride}, padding, padding),
        in[1] * size * size);
  }

  void average() {
    const memory::dims in = dims_of(output_);
    const memory::dims all{in[2], in[3]};
    const memory::dims none{0, 0};
#if DNNL_VERSION_MAJOR >= 3
    using Pooling = dnnl::pooling_forward;
#else
    using Pooling = dnnl::pooling_v2_forward;
#endif
    add_layer<Pooling>(
        plan<Pooling>(engine_, {}, dnnl::algorithm::pooling_avg_exclude_padding, output_.get_desc(),
                      floats({in[0], in[1], 1, 1}, Tag::any), all, all, none, none, none),
        0);
  }

  void classify() {
    const memory::dims in = dims_of(output_);
    add_layer<dnnl::inner_product_forward>(
        plan<dnnl::inner_product_forward>(engine_, {}, floats(in, Tag::nchw),
                                          floats({kClasses, in[1], 1, 1}, Tag::any),
                                          floats({in[0], kClasses}, Tag::nc)),
        in[1]);
  }

  dnnl::engine engine_{dnnl::engine::kind::cpu, 0};
  dnnl::stream stream_{engine_};
  std::mt19937 random_{1};  // NOLINT(cert-msc*): every execution should do the same work.
  std::vector<Step> steps_;
  memory output_;
};

/// The rate comes from the median iteration, which a short disturbance does not move.
double images_per_second(Network& network, memory::dim batch, int iterations) {
  network.infer();
  std::vector<double> seconds;
  for (int i = 0; i < iterations; ++i) {
    const auto start = std::chrono::steady_clock::now();
    network.infer();
    seconds.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(seconds);
  return static_cast<double>(batch) / seconds[seconds.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  constexpr int kIterations = 15;
  const memory::dim batch = argc == 2 ? std::strtol(argv[1], nullptr, 10) : 0;
  if (batch < 1) {
    std::cerr << "usage: demo_model BATCH\n";
    return 2;
  }
  try {
    Network network(batch);
    const double rate = images_per_second(network, batch, kIterations);
    if (!std::ranges::all_of(network.scores(), [](float score) { return std::isfinite(score); }))
      throw std::runtime_error("a score is not finite");
    std::cout << "Rate: " << rate << " images/s\n";
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "demo_model: " << error.what() << "\n";
    return 1;
  }
}
