#include <algorithm>
#include <bit>
#include <cmath>

#include "metric/curve_area.hpp"
#include "metric/scorer.hpp"
#include "objective/sorter.hpp"
#include "shardboost/runtime/launch.hpp"

namespace shardboost {
namespace {

/// Where this shard's rows of a slot go among those of all shards, and how they are marked.
struct Placement {
  Index first;
  /// The pool's first curve, and the part, at their places in a key.
  std::uint64_t key;
  /// Takes the pool's weights to a sum just under 2^61.
  double weight_factor;
};

struct WriteKeys {
  const Placement* placements;
  int part_bits;
  /// The class that is positive; it has curve `output` of each pool.
  int output;
  bool softmax;
  std::uint64_t* keys;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index slot) const {
    return [part, margins = part.margins + output * part.count, shift = part_bits,
            positive = static_cast<float>(softmax ? output : 1), softmax = softmax,
            own = keys + placements[slot].first,
            mark = placements[slot].key +
                   (static_cast<std::uint64_t>(output) << (33 + part_bits))](Index row) {
      const float score = softmax ? margins[row] - part.normalisers[row] : margins[row];
      const std::uint64_t rank = ~sort_key<std::uint32_t>(score);
      own[row] = mark | (rank * 2 + (part.labels[row] == positive ? 1 : 0)) << shift;
    };
  }
};

struct WriteWeights {
  const Placement* placements;
  float* weights;

  SB_HOST_DEVICE auto operator()(const PartView& part, Index slot) const {
    return [part, place = placements[slot], weights = weights](Index row) {
      weights[place.first + row] = static_cast<float>(part.weight(row) * place.weight_factor);
    };
  }
};

struct TallyChunks {
  SortedRows rows;
  Index count;

  SB_HOST_DEVICE auto operator()(Index /*batch*/) const {
    return [*this](Index chunk) {
      rows.chunk_starts[chunk] =
          rows.tally({chunk * rows.chunk, exact::min((chunk + 1) * rows.chunk, count)});
    };
  }
};

/// Replaces one half of each tally with the sum of those before it.
struct RunUp {
  Tally* tallies;
  Index chunks;
  bool positive;

  [[nodiscard]] SB_HOST_DEVICE std::uint64_t& half(Index chunk) const {
    return positive ? tallies[chunk].positive : tallies[chunk].negative;
  }
  [[nodiscard]] SB_HOST_DEVICE Index count() const { return chunks; }
  [[nodiscard]] SB_HOST_DEVICE std::uint64_t weigh(Index chunk) const { return half(chunk); }
  SB_HOST_DEVICE void place(Index chunk, std::uint64_t /*weight*/, std::uint64_t sum) const {
    half(chunk) = sum;
  }
  SB_HOST_DEVICE void finish(std::uint64_t total) const { half(chunks) = total; }
};

int bits_for(Index values) {
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(values - 1)));
}

/// A pool has a curve for each output, whose class is set against the others. Rank 0 sorts the
/// rows of all shards once for the pooled curves, and then deals them, in order, to their parts.
class AreaScorer final : public Scorer {
 public:
  AreaScorer(ScoredParts& parts, const MetricSpec& spec)
      : parts_(parts),
        stream_(parts.world.stream),
        roc_(spec.metric == Metric::auc),
        rows_(parts.global_bounds().back()),
        entries_(rows_ * parts.outputs),
        curves_(Index{parts.pools} * parts.outputs),
        part_bits_(bits_for(parts.parts)),
        chunk_(std::max(least_chunk, divide_up(entries_, most_chunks))),
        placements_(stream_, parts.slots()),
        curve_bounds_(stream_),
        weights_(stream_),
        chunk_starts_(stream_, divide_up(entries_, chunk_) + 1),
        sorter_(stream_, entries_, parts.weighted()) {
    if (key_bits() > 64) throw InputError(spec.name + " cannot score so many folds and classes");
    place_slots();
    bound_curves();
    if (parts.weighted()) gather_weights();
  }

  [[nodiscard]] Index word_count() const override {
    return curves_ * (parts_.parts > 1 ? 1 + parts_.parts : 1) * AreaTotal::count;
  }

  void gather(std::uint64_t* words) override {
    if (entries_ == 0) return;
    gather_keys();
    if (parts_.world.communicator.rank() != 0) return;
    if (parts_.weighted())
      stream_.copy(sorter_.values(), weights_.data(), entries_ * sizeof(float));
    sorter_.sort({part_bits_ + 1, key_bits()});
    sum_areas(curves_, curve_bounds_.data(), longest_pool_, words);
    if (parts_.parts == 1) return;
    sorter_.sort({0, part_bits_});
    sum_areas(curves_ * parts_.parts, curve_bounds_.data() + curves_ + 1, longest_part_,
              words + curves_ * AreaTotal::count);
  }

  [[nodiscard]] Score score(int pool, const std::uint64_t* words) const override {
    const auto area = [&](Index list) {
      return mean_area(words + (list * curves_ + Index{pool} * parts_.outputs) * AreaTotal::count);
    };
    Score score{.pooled = area(0), .by_part = {}};
    for (int part = 0; part < parts_.parts; ++part) {
      score.by_part.push_back(area(parts_.parts > 1 ? 1 + part : 0));
    }
    return score;
  }

 private:
  /// Enough chunks to fill a GPU, and few enough for one block to scan.
  static constexpr Index most_chunks = 32'768;
  static constexpr Index least_chunk = 32;

  [[nodiscard]] int key_bits() const { return bits_for(curves_) + 33 + part_bits_; }

  void place_slots() {
    std::vector<Placement> placements;
    for (int pool = 0; pool < parts_.pools; ++pool) {
      double weight = 0;
      for (int part = 0; part < parts_.parts; ++part)
        weight += parts_.weight(parts_.slot(pool, part));
      const double factor = weight > 0 ? std::ldexp(1.0, 60 - binary_exponent(weight)) : 1;
      const auto first_curve = static_cast<std::uint64_t>(pool) * parts_.outputs;
      for (int part = 0; part < parts_.parts; ++part) {
        placements.push_back({parts_.global_first(parts_.slot(pool, part)),
                              first_curve << (33 + part_bits_) | part, factor});
      }
    }
    placements_.upload(placements);
  }

  /// The bounds of the pooled curves, and after them those of each part's.
  void bound_curves() {
    std::vector<Index> bounds{0};
    const auto add_curves = [&](Index first_slot, Index slots, Index& longest) {
      const auto& rows = parts_.global_bounds();
      const Index count = rows[first_slot + slots] - rows[first_slot];
      longest = std::max(longest, count);
      for (int output = 0; output < parts_.outputs; ++output)
        bounds.push_back(bounds.back() + count);
    };
    for (int pool = 0; pool < parts_.pools; ++pool) {
      add_curves(parts_.slot(pool, 0), parts_.parts, longest_pool_);
    }
    bounds.push_back(0);
    for (int part = 0; part < parts_.parts; ++part) {
      for (int pool = 0; pool < parts_.pools; ++pool) {
        add_curves(parts_.slot(pool, part), 1, longest_part_);
      }
    }
    curve_bounds_ = Buffer<Index>(stream_, bounds);
  }

  // Each shard writes its own places among zeros, so a sum gathers them.
  void gather_weights() {
    weights_.grow(divide_up(entries_, 2));
    auto* const weights = reinterpret_cast<float*>(weights_.data());
    for (int output = 0; output < parts_.outputs; ++output) {
      for_each(
          stream_, {parts_.slots(), parts_.longest()},
          OverParts<WriteWeights>{parts_.views(), {placements_.data(), weights + output * rows_}});
    }
    parts_.world.communicator.all_reduce(weights_.span(), ReduceOp::sum);
  }

  void gather_keys() {
    const Span<std::uint64_t> keys = sorter_.keys();
    if (parts_.world.communicator.size() > 1) stream_.zero(keys.data(), entries_ * sizeof(keys[0]));
    for (int output = 0; output < parts_.outputs; ++output) {
      const WriteKeys kernel{placements_.data(), part_bits_, output, parts_.link == Link::softmax,
                             keys.data() + output * rows_};
      for_each(stream_, {parts_.slots(), parts_.longest()},
               OverParts<WriteKeys>{parts_.views(), kernel});
    }
    parts_.world.communicator.all_reduce(keys, ReduceOp::sum);
  }

  void sum_areas(Index curves, const Index* bounds, Index longest, std::uint64_t* words) {
    const SortedRows rows{sorter_.keys().data(), sorter_.values(), part_bits_, chunk_,
                          chunk_starts_.data()};
    const Index chunks = chunk_starts_.size() - 1;
    const Index grain = divide_up(16'384, chunk_);
    for_each(stream_, {1, chunks, grain}, TallyChunks{rows, entries_});
    scan(stream_, RunUp{rows.chunk_starts, chunks, true});
    scan(stream_, RunUp{rows.chunk_starts, chunks, false});
    const Grid grid{curves, longest / chunk_ + 2, grain};
    if (roc_) {
      reduce_each(stream_, grid, SumAreas<UnderRoc>{rows, bounds}, words);
    } else {
      reduce_each(stream_, grid, SumAreas<UnderPrecisionRecall>{rows, bounds}, words);
    }
  }

  /// Classes count by their weight. A curve needs rows of both kinds.
  [[nodiscard]] double mean_area(const std::uint64_t* words) const {
    double area = 0;
    double weight = 0;
    for (int output = 0; output < parts_.outputs; ++output, words += AreaTotal::count) {
      if (words[AreaTotal::negative] == 0) continue;
      area +=
          as_real(words[AreaTotal::positive]) * (as_real(words[AreaTotal::area]) / AreaTotal::one);
      weight += as_real(words[AreaTotal::positive]);
    }
    return weight > 0 ? std::min(area / weight, 1.0) : NAN;
  }

  ScoredParts& parts_;
  Stream& stream_;
  bool roc_;
  /// Of all slots and shards; there is an entry for each row and output.
  Index rows_;
  Index entries_;
  Index curves_;
  int part_bits_;
  Index chunk_;
  Index longest_pool_ = 0;
  Index longest_part_ = 0;
  Buffer<Placement> placements_;
  Buffer<Index> curve_bounds_;
  /// A float for each entry.
  Buffer<std::uint64_t> weights_;
  Buffer<Tally> chunk_starts_;
  Sorter sorter_;
};

}  // namespace

std::unique_ptr<Scorer> make_area_scorer(ScoredParts& parts, const MetricSpec& spec) {
  return std::make_unique<AreaScorer>(parts, spec);
}

}  // namespace shardboost
