#include "exec/options.h"

#include "support/error.h"

#include <algorithm>
#include <charconv>
#include <type_traits>

namespace swell::exec {
namespace {

/// The one list of the options and their names.
template <class Visit>
void forEachOption(Options& options, Visit visit) {
  visit("mcpu", options.mcpu);
  visit("threads", options.threads);
  visit("max-instructions", options.instructionLimit);
  visit("allow-races", options.allowsRaces);
  visit("sanitize", options.checks);
  visit("shuffle", options.shuffleSeed);
}

std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view first = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(first.size() + 1, text.size()));
  return first;
}

template <class T>
bool parseValue(std::string_view text, T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    value = text;
    return true;
  } else if constexpr (std::is_same_v<T, bool>) {
    value = text == "true";
    return value || text == "false";
  } else {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    return error == std::errc() && end == text.end();
  }
}

} // namespace

std::string formatOptions(Options options) {
  std::string text;
  forEachOption(options, [&](std::string_view name, const auto& value) {
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  });
  return text;
}

Options parseOptions(std::string_view text) {
  Options options;
  while (!text.empty()) {
    const std::string_view word = takeUntil(text, ' ');
    std::string_view given = word;
    const std::string_view key = takeUntil(given, '=');
    bool isRead = word.empty();
    forEachOption(options, [&](std::string_view name, auto& value) {
      isRead |= name == key && parseValue(given, value);
    });
    if (!isRead)
      fail("{} has '{}', which is not an option and its value", kOptionsVariable, word);
  }
  return options;
}

Subtarget parseDevice(std::string_view mcpu) {
  Subtarget device(findProcessor(takeUntil(mcpu, ':')));
  const std::string_view name = device.processor->name;
  if (device.has(Feature::GenericTarget))
    fail("{} is a family, and a GPU must be one processor", name);
  if (device.sramEcc == Setting::Any)
    device.sramEcc = Setting::On;
  if (device.xnack == Setting::Any)
    device.xnack = Setting::Off;
  while (!mcpu.empty()) {
    const std::string_view word = takeUntil(mcpu, ':');
    Setting* setting = word == "xnack+" || word == "xnack-"       ? &device.xnack
                       : word == "sramecc+" || word == "sramecc-" ? &device.sramEcc
                                                                  : nullptr;
    if (setting == nullptr || *setting == Setting::Unsupported)
      fail("'{}' is not a setting of {}", word, name);
    *setting = word.ends_with('+') ? Setting::On : Setting::Off;
  }
  return device;
}

std::string targetIdOf(const Subtarget& device) {
  std::string id(device.processor->name);
  for (const auto& [name, setting] :
       {std::pair{"sramecc", device.sramEcc}, {"xnack", device.xnack}})
    if (setting == Setting::On || setting == Setting::Off)
      id += fmt::format(":{}{}", name, setting == Setting::On ? '+' : '-');
  return id;
}

} // namespace swell::exec
