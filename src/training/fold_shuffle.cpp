#include <algorithm>

#include "data/random.hpp"
#include "training/fold_methods.hpp"

// Each stratum (a class, or last the rows of weight zero) takes the next run of the endless deal
// 0, 1, ..., folds - 1, 0, ..., which is what keeps all counts within one of each other. The run
// is cut into a hand for each block of rows, and a block's rows draw from their hand at random.
namespace shardboost {
namespace {

/// Fixed, as the result depends on it.
constexpr Index shuffle_block_rows = Index{1} << 15;

/// The cards of one stratum in one block.
struct Hand {
  std::int32_t first_fold = 0;
  std::int32_t size = 0;
};

/// Writes each row's stratum, and sizes the hands.
void find_strata(const Labels& labels, Range rows, Span<std::int32_t> strata, Span<Hand> hands) {
  constexpr Index step = 1024;
  const auto uncounted = static_cast<std::int32_t>(hands.size() - 1);
  std::vector<double> buffer(step);
  const Span<double> classes(buffer);
  // Counted apart from the hands, which share cache lines with those of other blocks.
  std::vector<std::int32_t> sizes(static_cast<std::size_t>(hands.size()));
  for (Index first = rows.begin; first < rows.end; first += step) {
    const Range part{first, std::min(first + step, rows.end)};
    if (uncounted > 1) labels.read_targets(part, classes.data());
    for (Index row = part.begin; row < part.end; ++row) {
      strata[row] =
          labels.counts(row) ? static_cast<std::int32_t>(classes[row - first]) : uncounted;
      ++sizes[static_cast<std::size_t>(strata[row])];
    }
  }
  for (Index i = 0; i < hands.size(); ++i) hands[i].size = sizes[static_cast<std::size_t>(i)];
}

/// Replaces each row's stratum with a card drawn from that stratum's hand.
void draw_folds(Span<std::int32_t> rows, Span<const Hand> hands, int folds, std::uint64_t key) {
  struct Pile {
    std::int32_t* cards;
    std::uint32_t left;
  };
  std::vector<std::int32_t> cards(static_cast<std::size_t>(rows.size()));
  std::vector<Pile> piles;
  std::int32_t* card = cards.data();
  for (const Hand& hand : hands) {
    piles.push_back({card, static_cast<std::uint32_t>(hand.size)});
    for (std::int32_t i = 0, fold = hand.first_fold; i < hand.size; ++i) {
      *card++ = fold;
      fold = fold + 1 == folds ? 0 : fold + 1;
    }
  }
  std::uint32_t draw = 0;
  for (std::int32_t& row : rows) {
    Pile& pile = piles[static_cast<std::size_t>(row)];
    const std::uint64_t pick = (std::uint64_t{random::bits(key, draw++)} * pile.left) >> 32U;
    row = pile.cards[pick];
    pile.cards[pick] = pile.cards[--pile.left];
  }
}

}  // namespace

void shuffle_rows(const Labels& labels, const Shuffle& shuffle, const WatchedPool& pool,
                  FoldIds ids) {
  const int folds = shuffle.folds;
  const std::uint64_t key = shuffle.key;
  const Index strata = (shuffle.stratified ? std::ssize(labels.classes()) : 1) + 1;
  const Index blocks = divide_up(labels.rows(), shuffle_block_rows);
  std::vector<Hand> hands(static_cast<std::size_t>(blocks * strata));
  const auto hands_of = [&](Index block) {
    return Span<Hand>(hands).subspan(block * strata, strata);
  };
  pool.run_ranges(labels.rows(), shuffle_block_rows, [&](Range rows, int) {
    find_strata(labels, rows, ids, hands_of(rows.begin / shuffle_block_rows));
  });

  // Blocks are served in random order, or a class with a row or so a block would not be shuffled.
  std::vector<Index> order(static_cast<std::size_t>(blocks));
  for (std::uint32_t turn = 0; turn < blocks; ++turn) {
    order[turn] = random::permute(key, turn, static_cast<std::uint32_t>(blocks));
  }
  Index dealt = 0;
  for (Index stratum = 0; stratum < strata; ++stratum) {
    for (const Index block : order) {
      Hand& hand = hands_of(block)[stratum];
      hand.first_fold = static_cast<std::int32_t>(dealt % folds);
      dealt += hand.size;
    }
  }

  pool.run_ranges(labels.rows(), shuffle_block_rows, [&](Range rows, int) {
    const Index block = rows.begin / shuffle_block_rows;
    draw_folds(ids.subspan(rows.begin, rows.size()), hands_of(block), folds,
               random::derive(key, static_cast<std::uint64_t>(block)));
  });
}

}  // namespace shardboost
