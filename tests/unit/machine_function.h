// Builds a function on physical registers from assembly text, and reads it back as text.
#pragma once

#include "elf/emit.h"
#include "finalize/passes.h"
#include "mir/builder.h"
#include "mir/module.h"

namespace swell {

/// For "+feature", "gfx900" or "gfx1100:+feature". The default processor is gfx1100.
inline Module emptyModule(std::string_view features = "") {
  std::string_view name = "gfx1100";
  if (!features.empty() && features[0] != '+' && features[0] != '-') {
    name = features.substr(0, features.find(':'));
    features.remove_prefix(std::min(features.size(), name.size() + 1));
  }
  Module module;
  module.target = Subtarget(findProcessor(name));
  module.target.applyFeatures(features);
  return module;
}

inline GlobalId addGlobal(Module& module, std::string name, GlobalKind kind) {
  Global global;
  global.name = std::move(name);
  global.kind = kind;
  global.isDefined = true;
  return module.globals.add(std::move(global));
}

/// A kernel whose code is `text`, as if the compiler had made it.
inline Function& addFunction(Module& module, std::string name, std::string_view text) {
  GlobalId id = addGlobal(module, std::move(name), GlobalKind::Function);
  Function& function = *(module.globals[id].function = std::make_unique<Function>(module, id));
  function.info.convention = CallingConvention::Kernel;
  module.inlineAssembly.push_back({std::string(text)});
  Builder(function, function.addBlock())
      .emit(Opcode::INLINEASM, {}, {imm(module.inlineAssembly.size() - 1)});
  expandInlineAssembly(function);
  for (uint32_t i = 0; i < function.instCount(); ++i)
    function[InstId(i)].flags.clear(InstFlag::SideEffects);
  return function;
}

/// The instructions, joined by "; ", with no labels.
inline std::string listing(const Function& function) {
  std::string text = emitFunction(function, OutputKind::Assembly).text;
  std::string joined;
  for (size_t tab = 0; (tab = text.find('\t', tab)) != std::string::npos; ++tab)
    joined += (joined.empty() ? "" : "; ") + text.substr(tab + 1, text.find('\n', tab) - tab - 1);
  return joined;
}

/// The listing after `pass`, for code whose statements are joined by ";".
inline std::string after(void (*pass)(Function&), std::string code,
                         std::string_view features = "") {
  for (char& c : code)
    c = c == ';' ? '\n' : c;
  Module module = emptyModule(features);
  Function& function = addFunction(module, "f", code);
  pass(function);
  return listing(function);
}

} // namespace swell
