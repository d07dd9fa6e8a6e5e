#include "read/link.h"

#include "mir/module.h"
#include "read/bitcode/bitcode_outline.h"

#include <algorithm>

namespace swell {

InputPlace placeOf(std::span<const LinkInput> inputs, SourceLocation location) {
  InputPlace place{0, location.offset};
  while (place.input + 1 < inputs.size() && place.offset >= inputs[place.input].locationCount())
    place.offset -= inputs[place.input++].locationCount();
  return place;
}

LinkError traceError(std::span<const LinkInput> inputs, const Error& error) {
  if (!error.location())
    return {error.what(), {}, 0};
  auto [input, offset] = placeOf(inputs, error.location());
  std::string_view contents = inputs[input].contents;
  if (!isBitcode(contents))
    return {error.what(), {offset}, input};
  std::string place = bitcode::describePlace(contents, offset);
  return {fmt::format("{}{}{}", error.what(), place.empty() ? "" : "\n  in ", place), {}, input};
}

InputListing listInputs(std::span<const LinkInput> inputs, const Module& module) {
  std::vector<uint32_t> globals;
  for (const Global& global : module.globals)
    globals.push_back(global.location.offset);
  std::ranges::sort(globals);
  InputListing listing;
  uint32_t base = 0;
  for (const LinkInput& input : inputs) {
    std::string_view text = input.contents;
    if (isBitcode(text)) {
      bitcode::outline(listing, text, base, globals);
    } else {
      for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
        end = std::min(text.size(), text.find('\n', start));
        listing.add(base + start, text.substr(start, end - start));
      }
    }
    base += input.locationCount();
  }
  return listing;
}

} // namespace swell
