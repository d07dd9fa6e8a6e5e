// A profile as JSON. The sums for lines and kernels are for other programs: reading takes only the
// instructions.
#include "runtime/profile.h"

#include "support/error.h"

#include <nlohmann/json.hpp>

namespace swell::runtime {
namespace {

using ProfileJson = nlohmann::ordered_json;

constexpr std::string_view kProfileFormat = "swell-profile";
/// It goes up when a field is removed or changes its meaning.
constexpr uint64_t kProfileVersion = 1;

/// A byte that is not UTF-8 becomes U+FFFD.
std::string jsonString(std::string_view text) {
  return ProfileJson(text).dump(-1, ' ', false, ProfileJson::error_handler_t::replace);
}

std::string costMembers(const Cost& cost) {
  std::string text;
  for (const CostField& field : kCostFields)
    text += fmt::format(", \"{}\": {}", field.key, cost.*field.count);
  return text;
}

/// Each element has a line, so that the file can be searched and compared.
std::string listOfLines(std::span<const std::string> elements, std::string_view indent) {
  std::string text = "[";
  for (const std::string& element : elements)
    text += fmt::format("{}\n{}{}", text.size() == 1 ? "" : ",", indent, element);
  return text + "]";
}

std::string kernelAsJson(const KernelProfile& kernel) {
  std::vector<std::string> lines;
  for (const ProfiledLine& line : kernel.lines())
    lines.push_back(fmt::format(R"({{"file": {}, "line": {}{}}})", jsonString(line.file), line.line,
                                costMembers(line.cost)));
  std::vector<std::string> code;
  for (const auto& [offset, each] : kernel.code)
    code.push_back(fmt::format(R"({{"offset": {}, "text": {}, "file": {}, "line": {}{}}})", offset,
                               jsonString(each.text), jsonString(each.place.file), each.place.line,
                               costMembers(each.cost)));
  return fmt::format(R"({{"name": {}, "processor": {}, "launches": {}, "work_groups": {}, )"
                     R"("waves": {}, "nanoseconds": {}, "code_hash": {}{},)"
                     "\n   \"lines\": {},\n   \"code\": {}}}",
                     jsonString(kernel.name), jsonString(kernel.processor), kernel.launches,
                     kernel.groups, kernel.waves, kernel.nanoseconds, kernel.codeHash,
                     costMembers(kernel.total()), listOfLines(lines, "    "),
                     listOfLines(code, "    "));
}

uint64_t countIn(const ProfileJson& object, std::string_view key) {
  const ProfileJson& value = object.at(std::string(key));
  if (!value.is_number_unsigned())
    fail("'{}' is not a count", key);
  return value.get<uint64_t>();
}

std::string textIn(const ProfileJson& object, const char* key) {
  return object.at(key).get<std::string>();
}

const ProfileJson::array_t& listIn(const ProfileJson& object, const char* key) {
  return object.at(key).get_ref<const ProfileJson::array_t&>();
}

KernelProfile kernelFromJson(const ProfileJson& json) {
  KernelProfile kernel{.name = textIn(json, "name"),
                       .processor = textIn(json, "processor"),
                       .codeHash = static_cast<uint32_t>(countIn(json, "code_hash")),
                       .launches = countIn(json, "launches"),
                       .groups = countIn(json, "work_groups"),
                       .waves = countIn(json, "waves"),
                       .nanoseconds = countIn(json, "nanoseconds")};
  for (const ProfileJson& each : listIn(json, "code")) {
    ProfiledInstruction& instruction = kernel.code[each.at("offset").get<int64_t>()];
    instruction.text = textIn(each, "text");
    instruction.place = {textIn(each, "file"), static_cast<uint32_t>(countIn(each, "line"))};
    for (const CostField& field : kCostFields)
      instruction.cost.*field.count = countIn(each, field.key);
  }
  return kernel;
}

} // namespace

std::string Profile::toJson() const {
  std::vector<std::string> list;
  for (const KernelProfile& kernel : kernels)
    list.push_back(kernelAsJson(kernel));
  return fmt::format("{{\"format\": \"{}\", \"format_version\": {}, \"kernels\": {}}}\n",
                     kProfileFormat, kProfileVersion, listOfLines(list, "  "));
}

Profile Profile::fromJson(std::string_view text) try {
  const ProfileJson json = ProfileJson::parse(text);
  if (!json.contains("format") || textIn(json, "format") != kProfileFormat)
    fail("its \"format\" is not \"{}\"", kProfileFormat);
  if (const uint64_t version = countIn(json, "format_version"); version != kProfileVersion)
    fail("its format_version is {}, and this swell reads {}", version, kProfileVersion);
  Profile profile;
  for (const ProfileJson& kernel : listIn(json, "kernels"))
    profile.kernels.push_back(kernelFromJson(kernel));
  return profile;
} catch (const ProfileJson::exception& error) {
  const std::string_view message = error.what();
  fail("{}", message.substr(message.find("] ") + 2));
}

} // namespace swell::runtime
