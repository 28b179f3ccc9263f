// Heat flows across a plate that is cut into strips of rows, one for each MPI rank and its GPU.
// Before each step, neighbours exchange their outermost rows. Rank 0 then solves the whole plate
// alone, and the two results must be the same to the last bit.
// Usage: mpirun -n RANKS heat_mpi [STEPS]

#include <kiln/kiln.hpp>

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <utility>
#include <vector>

using kiln::index_t;

constexpr int rows = 255;
constexpr int columns = 384;

/// Updates all rows of a strip but its first and last, the halo. Row 1 is the plate's `first_row`.
[[kiln::kernel]] void step(kiln::view<const float, 2> now, kiln::view<float, 2> next,
                           index_t first_row) {
  const auto [x, y] = kiln::grid<2>();
  const index_t row = y + 1, column = x + 1;
  if (row >= now.shape(0) - 1 || column >= columns - 1)
    return;
  // A hot bar runs slantwise, so that heat crosses every cut in both directions.
  const bool is_heater = std::abs(column - (first_row + y) - 60) < 3;
  const float neighbours =
      now(row - 1, column) + now(row + 1, column) + now(row, column - 1) + now(row, column + 1);
  next(row, column) =
      is_heater ? 1 : now(row, column) + 0.24f * (neighbours - 4 * now(row, column));
}

/// This process among those that share a plate.
struct team {
  MPI_Comm members;
  int rank = 0;
  int size = 0;

  explicit team(MPI_Comm members) : members(members) {
    MPI_Comm_rank(members, &rank);
    MPI_Comm_size(members, &size);
  }

  int first_row(int member) const { return rows * member / size; }
  int row_count(int member) const { return first_row(member + 1) - first_row(member); }
  int neighbour(int side) const {
    return rank + side >= 0 && rank + side < size ? rank + side : MPI_PROC_NULL;
  }
};

/// Sends a strip's outermost row towards one `side` (-1 or 1), and fills the halo on the other.
/// The rows pass through pinned memory, so MPI need not know of CUDA. Where there is no neighbour
/// the halo stays cold.
void shift_halo(const team& ranks, int side, kiln::view<float, 2> strip,
                kiln::pinned_array<float>& buffer) {
  const index_t last = strip.shape(0) - 1;
  const int to = ranks.neighbour(side), from = ranks.neighbour(-side);
  if (to != MPI_PROC_NULL)
    kiln::copy(strip.slice(side < 0 ? 1 : last - 1, kiln::all), buffer);
  MPI_Sendrecv_replace(buffer.data(), columns, MPI_FLOAT, to, 0, from, 0, ranks.members,
                       MPI_STATUS_IGNORE);
  if (from != MPI_PROC_NULL)
    kiln::copy(buffer, strip.slice(side < 0 ? last : 0, kiln::all));
}

/// Gives rank 0 the whole plate.
std::vector<float> solve(const team& ranks, long steps) {
  const int own_rows = ranks.row_count(ranks.rank);
  auto now = kiln::zeros<float>(own_rows + 2, columns);
  auto next = kiln::zeros<float>(own_rows + 2, columns);
  kiln::pinned_array<float> buffer(columns);
  for (long i = 0; i < steps; ++i) {
    shift_halo(ranks, -1, now, buffer);
    shift_halo(ranks, 1, now, buffer);
    kiln::launch(step, kiln::over(columns - 2, own_rows), now, next, ranks.first_row(ranks.rank));
    std::swap(now, next);
  }

  std::vector<int> counts, starts;
  for (int member = 0; member < ranks.size; ++member) {
    counts.push_back(ranks.row_count(member) * columns);
    starts.push_back(ranks.first_row(member) * columns);
  }
  const std::vector<float> strip = kiln::to_host(now);
  std::vector<float> plate(ranks.rank == 0 ? rows * columns : 0);
  MPI_Gatherv(&strip[columns], own_rows * columns, MPI_FLOAT, plate.data(), counts.data(),
              starts.data(), MPI_FLOAT, 0, ranks.members);
  return plate;
}

/// The ranks of one machine take its GPUs in turn.
void select_own_device() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  kiln::select_device(team(machine).rank % kiln::device_count());
  MPI_Comm_free(&machine);
}

int run(int argc, char** argv) {
  const team world(MPI_COMM_WORLD);
  char* rest = nullptr;
  const long steps = argc > 1 ? std::strtol(argv[1], &rest, 10) : 2000;
  if (argc > 2 || steps < 1 || steps > 1'000'000 || (rest && *rest) || world.size > rows) {
    if (world.rank == 0)
      std::fprintf(stderr, "Usage: heat_mpi [STEPS], with 1 to 1000000 steps and 1 to %d ranks\n",
                   rows);
    return 2;
  }

  select_own_device();
  const std::vector<float> plate = solve(world, steps);
  if (world.rank != 0)
    return 0;
  const bool agrees = plate == solve(team(MPI_COMM_SELF), steps);
  std::printf("%ld steps on %s: mean temperature %.6f; %d ranks %s one\n", steps,
              kiln::properties().name, std::reduce(plate.begin(), plate.end(), 0.0) / plate.size(),
              world.size, agrees ? "agree with" : "differ from");
  return agrees ? 0 : 1;
}

int main(int argc, char** argv) try {
  // Kiln and the driver start threads, none of which calls MPI.
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int status = run(argc, argv);
  MPI_Finalize();
  return status;
} catch (const kiln::error& error) {
  // The other ranks would wait for this one for ever.
  std::fprintf(stderr, "%s\n", error.what());
  return MPI_Abort(MPI_COMM_WORLD, 1);
}
