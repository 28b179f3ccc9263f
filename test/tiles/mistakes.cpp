// Each mistake with tiles is one error at the user's line.
// RUN: %kiln -fsyntax-only -DPARSE -ferror-limit=0 -Xclang -verify=parse \
// RUN:   -Xclang -verify-ignore-unexpected=note %s
// RUN: %kiln -O2 -c -Xclang -verify=place -Xclang -verify-ignore-unexpected=note %s -o %t.o
#include <kiln/device.hpp>
#include <kiln/tile.hpp>

using kiln::bfloat16, kiln::shared_tile, kiln::tile, kiln::view;

// clang-format off
#ifdef PARSE
void products(tile<float, 64, 32> c, shared_tile<bfloat16, 64, 16> a, shared_tile<bfloat16, 32, 16> b,
              shared_tile<float, 64, 64> wide, shared_tile<kiln::float16, 16, 32> other) {
  mma(c, a, transposed(b));
  mma(c, a, b);                                      // parse-error {{is a kiln::transposed missing?}}
  mma(c, a, other);                                  // parse-error {{must both be float16, both bfloat16}}
  mma(c, a, load(a));                                // parse-error {{the right factor must be a shared tile}}
  mma(c, a, transposed(a));                          // parse-error {{the sums must have the rows}}
  mma(c, b, transposed(b));                          // parse-error {{a multiple of 64 rows}}
  matmul(wide, wide);                                // parse-error {{pass kiln::tf32}}
  matmul(tile<bfloat16, 64, 8>(), b.rows<8>(0));     // parse-error {{a multiple of 32 bytes long}}
  auto whole = cast<int>(c);
  mma(whole, a, transposed(b));                      // parse-error {{int for 8-bit integers, and otherwise float}}
  a.rows<24>(0);                                     // parse-error {{rows divide only into}}
  wide.columns<24>(0);                               // parse-error {{columns divide only into}}
}

void elements(tile<float, 64, 32> c, tile<float, 64, 8> narrow, view<float, 2> out,
              view<const float, 2> in, view<float> line, shared_tile<float, 64, 64> wide) {
  (void)(c + narrow);                                // parse-error {{these tiles differ in shape}}
  map(c, narrow, [](float x, float) { return x; });  // parse-error {{these tiles differ in shape}}
  auto sums = row_sum(c);
  sums += c;                                         // parse-error {{the shape of that on the left}}
  store(in, {0, 0}, c);                              // parse-error {{a view of const elements}}
  store(out, {0, 0}, cast<double>(c));               // parse-error {{convert them with kiln::cast}}
  store(line, 0, c);                                 // parse-error {{one row or one column}}
  store(wide, c);                                    // parse-error {{the shared tile has another shape}}
  kiln::load<64, 8>(line, 0);                        // parse-error {{one row or one column}}
  (void)(c + wide);                                  // parse-error {{a shared tile has no arithmetic}}
  store(out, {0, 0}, c * in);                        // parse-error {{these elements have no '*'}}
  c += in;                                           // parse-error {{these elements have no '+='}}
  reduce_rows(c, [](float x) { return x; });         // parse-error {{combines two elements}}
  map([](float x) { return x; }, c);                 // parse-error {{map's last argument}}
  map(c, [](float) {});                              // parse-error {{map's last argument}}
  map(c, [](float& x) { return ++x; });              // parse-error {{map's last argument}}
}

void shapes(view<float, 2> in, shared_tile<bfloat16, 16, 64> flat) {
  kiln::load<32, 8>(in, {0, 0});                     // parse-error {{a tile has 1, 64, 128}}
  load(flat);                                        // parse-error {{a tile has 1, 64, 128}}
  kiln::column_indices<12>();                        // parse-error {{one column, or a multiple of 8}}
  kiln::load_shared<12, 8>(in, {0, 0});              // parse-error {{a multiple of 8 rows}}
  kiln::make_shared_tile<float, 8, 4>();             // parse-error {{a multiple of 32 bytes long}}
  kiln::tiles<512, 8>(in);                           // parse-error {{a multiple of 8 rows}}
  flat.rows<4>(0);                                   // parse-error {{rows divide only into}}
  flat.columns<8>(0);                                // parse-error {{columns divide only into}}
  transposed(flat).rows<24>(0);                      // parse-error {{columns divide only into}}
  flat(0, 0) = 1;                                    // parse-error {{no viable overloaded '='}}
  transposed(flat)(0, 0) = 1;                        // parse-error {{no viable overloaded '='}}
}

struct pair { short a, b; };
void unsuitable(view<volatile float, 2> flat, view<volatile float> line, tile<pair, 64, 8> pairs) {
  kiln::load<64, 8>(flat, {0, 0});                   // parse-error {{cannot access volatile}}
  kiln::load<1, 8>(line, 0);                         // parse-error {{cannot access volatile}}
  kiln::load_shared<8, 8>(flat, {0, 0});             // parse-error {{cannot access volatile}}
  kiln::tiles<8, 8>(flat);                           // parse-error {{cannot access volatile}}
  store(flat, {0, 0}, tile<float, 64, 8>());         // parse-error {{cannot access volatile}}
  row_max(pairs);                                    // parse-error {{these elements have no '<'}}
  row_min(pairs);                                    // parse-error {{these elements have no '<'}}
}

void sequences(view<float> line, view<float, 2> flat, view<float, 3> batch) {
  kiln::tiles<8, 8>(line);                           // parse-error {{rank 2 to 5}}
  kiln::tiles<8, 8>(batch).row(0);                   // parse-error {{choose a matrix first}}
  kiln::tiles<8, 8>(flat)[0];                        // parse-error {{one matrix already}}
  kiln::pipeline<9>(kiln::tiles<8, 8>(flat).row(0)); // parse-error {{1 to 8 stages}}
}

// parse-error@* {{a tile has 1, 64, 128, 192 or 256 rows}}
tile<float, 16, 16> short_tile;
// parse-error@* {{a tile has one column, or a multiple of 8}}
tile<float, 64, 12> odd_tile;
// parse-error@* {{a multiple of 32 bytes long}}
void thin(shared_tile<bfloat16, 8, 8> /*rows of 16 bytes*/) {}

#else
[[kiln::kernel]] void nested(view<float, 2> x) {
  // place-warning@* {{tiles use no tensor cores in code for the default architecture}}
  for (auto a : kiln::pipeline(kiln::tiles<8, 8>(x).row(0)))
    for (auto b : kiln::pipeline(kiln::tiles<8, 8>(x).row(1))) // place-error {{begins while another still exists}}
      x(0, 0) = a(0, 0) + b(0, 0);
}

[[kiln::kernel]] void one_after_another(view<float, 2> x, bool wanted) {
  const auto first = [](auto&& steps) { return (*steps.begin())(0, 0); };
  x(0, 0) = wanted ? first(kiln::pipeline(kiln::tiles<8, 8>(x).row(1))) : 0;
  x(0, 1) = wanted && first(kiln::pipeline(kiln::tiles<8, 8>(x).row(2))) > 0;
  x(0, 2) = wanted ? first(kiln::pipeline(kiln::tiles<8, 8>(x).row(3))) +
                     first(kiln::pipeline(kiln::tiles<8, 8>(x).row(4))) : 0; // place-error {{begins while another still exists}}
}

[[kiln::kernel]] void large(view<float, 2> x) { // place-error {{need 262144 bytes of shared memory}}
  x(0, 0) = kiln::load_shared<256, 256>(x, {0, 0})(1, 1);
}

struct buffer {
  shared_tile<float, 8, 8> held = kiln::make_shared_tile<float, 8, 8>(); // place-error {{all elements of an array would get this one}}
};
[[kiln::kernel]] void in_array(view<float, 2> x) {
  const buffer both[2];
  x(0, 0) = both[0].held(0, 0) + both[1].held(0, 0);
}
[[kiln::kernel]] void in_loop(view<float, 2> x) {
  for (const float* at = x.data(); *at != 0; ++at) {
    const buffer both[2] = {buffer(), buffer()};
    x(0, 0) = both[0].held(0, 0) + both[1].held(0, 0);
  }
}

float descend(view<float, 2> x, int depth) {
  const auto part = kiln::load_shared<8, 8>(x, {depth, 0}); // place-error {{a function that is recursive}}
  return depth == 0 ? 0 : descend(x, depth - 1) * part(0, 0);
}
[[kiln::kernel]] void recursive(view<float, 2> x, int depth) { x(0, 0) = descend(x, depth); }
#endif
