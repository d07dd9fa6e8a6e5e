// Whole code objects: the three kinds of output agree with each other through llvm-mc and ld.lld.
#include "elf/resource_usage.h"
#include "mir/builder.h"
#include "mir/module.h"
#include "unit/llvm_tools.h"

#include <gtest/gtest.h>

namespace swell {
namespace {

class CodeObject : public testing::Test {
protected:
  CodeObject() { module.target = Subtarget(findProcessor("gfx1100")); }

  GlobalId variable(std::string name, std::string data,
                    Visibility visibility = Visibility::Protected) {
    Global global;
    global.name = std::move(name);
    global.space = AddressSpace::Global;
    global.isDefined = true;
    global.visibility = visibility;
    global.alignLog2 = 3;
    global.size = 16;
    global.data = std::move(data);
    return module.globals.add(std::move(global));
  }

  /// It writes one VGPR, takes the address of each global in `used`, and returns.
  Function& function(std::string name, bool isKernel, unsigned vgpr,
                     std::vector<GlobalId> used = {}) {
    GlobalId id =
        variable(std::move(name), "", isKernel ? Visibility::Default : Visibility::Hidden);
    module.globals[id].kind = GlobalKind::Function;
    Function& made = *(module.globals[id].function = std::make_unique<Function>(module, id));
    made.info.convention = isKernel ? CallingConvention::Kernel : CallingConvention::C;
    Builder builder(made, made.addBlock());
    builder.emit(Opcode::V_MOV_B32_e32, {physical(reg::vgpr(vgpr))}, {physical(reg::kVccLo)});
    for (GlobalId global : used) {
      Relocation how =
          module.globals[global].isPreemptible() ? Relocation::GotPcRel32Lo : Relocation::None;
      builder.emit(Opcode::SI_PC_ADD_REL_OFFSET, {physical(reg::sgpr(20), 2)},
                   {made.symbols.add({global, how})});
    }
    if (isKernel)
      builder.emit(Opcode::S_ENDPGM, {}, {imm(0)});
    else
      builder.emit(Opcode::SI_RETURN, {}, {});
    return made;
  }

  std::vector<EmittedFunction> emitAll(OutputKind kind) {
    std::vector<EmittedFunction> functions;
    for (const Global& global : module.globals)
      if (global.function)
        functions.push_back(emitFunction(*global.function, kind));
    return functions;
  }

  std::string write(OutputKind kind) { return writeModule(module, emitAll(kind), kind); }

  void addEverything() {
    GlobalId data = variable("data", "\1\2\3");
    GlobalId zeroed = variable("with \"quotes\"; and spaces", "", Visibility::Default);
    GlobalId table = variable("table", "abc");
    module.globals[table].linkage = Linkage::Private;
    module.globals[table].isConstant = true;
    GlobalId external = variable("external", "", Visibility::Default);
    module.globals[external].isDefined = false;
    module.globals[external].linkage = Linkage::ExternalWeak;
    GlobalId pointers = variable("pointers", "");
    module.globals[pointers].isConstant = true;
    module.globals[pointers].linkage = Linkage::Weak;
    module.globals[pointers].relocations = {{8, table, 2}, {0, zeroed, 4}};
    module.globals[variable("placed", "x")].section = "mine";
    GlobalId alias = variable("alias", "");
    module.globals[alias].kind = GlobalKind::Alias;
    module.globals[alias].aliasee = data;
    module.globals[alias].aliaseeOffset = 4;
    GlobalId callee = function("callee", false, 40).global;
    for (int i = 0; i < 12; ++i) {
      FunctionInfo& info = function(fmt::format("kernel{}", i), true, i,
                                    {data, zeroed, table, external, alias, callee})
                               .info;
      info.inputs = {Input::KernargSegmentPointer, Input::WorkGroupIdY, Input::WorkItemIdZ};
      info.userSgprCount = 2 + i;
      info.mode.denormals32.input = i % 2 ? Denormals::Keep : Denormals::Flush;
      info.frameBytes = i * 16;
      info.ldsBytes = 100;
      info.kernargBytes = 12;
      info.requiredWorkGroupSize = {64, 1, 1};
      info.callees.assign(i % 2, callee);
      if (i != 0)
        info.arguments = {{0, 8, "global_buffer", "true", "float* ; #\"", "global"},
                          {8, 4, "by_value", "12", "n"}};
    }
    module.openClVersion = {2, 0};
    module.printfFormats = {"1:1:4:%d\\n"};
  }

  void expectSameOutput(std::string_view command, std::string_view ours, std::string_view theirs) {
    std::string expected = workspace.run(fmt::format(fmt::runtime(command), theirs));
    EXPECT_FALSE(expected.empty()) << command;
    EXPECT_EQ(workspace.run(fmt::format(fmt::runtime(command), ours)), expected) << command;
  }

  void expectLinksAsLldDoes() {
    workspace.write("ours.o", write(OutputKind::Relocatable));
    workspace.write("ours.so", write(OutputKind::Loadable));
    workspace.run("ld.lld-22 -shared ours.o -o theirs.so");

    expectSameOutput(
        "llvm-readelf-22 -l -d --dyn-syms --gnu-hash-table --hash-table -n -r {} | grep -v None",
        "ours.so", "theirs.so");
    for (const char* section : {".text", ".rodata"})
      EXPECT_TRUE(workspace.section("ours.so", section) == workspace.section("theirs.so", section))
          << section;
  }

  Module module;
  Workspace workspace;
};

TEST_F(CodeObject, AssemblyGivesTheSameObject) {
  addEverything();
  for (unsigned version : {4, 5, 6}) {
    module.codeObjectVersion = version;
    workspace.write("ours.o", write(OutputKind::Relocatable));
    workspace.assemble(write(OutputKind::Assembly), "theirs.o");
    for (const char* section : {".text", ".rodata", ".data", ".data.rel.ro", "mine", ".note"})
      EXPECT_TRUE(workspace.section("ours.o", section) == workspace.section("theirs.o", section))
          << section;
    expectSameOutput("llvm-readelf-22 -h {} | grep -E 'ABI|Flags|Machine'", "ours.o", "theirs.o");
    expectSameOutput("llvm-objdump-22 -t {} | grep -vE ' \\.L| d  |format' | sort", "ours.o",
                     "theirs.o");
    expectSameOutput("llvm-objdump-22 -r {} | grep R_AMD | grep -vE '\\.L|rodata' | sort", "ours.o",
                     "theirs.o");
  }
}

TEST_F(CodeObject, AndDoesForEveryProcessorAndSystem) {
  auto expectSame = [&](const Subtarget& target, std::string_view triple,
                        std::string_view features) {
    module = Module();
    module.target = target;
    module.target.applyFeatures(features);
    GlobalId data = variable("data", "x");
    for (unsigned i = 0; i < 4; ++i) {
      // Except for HSA, llvm-mc keeps a relocation's addend in the code.
      std::vector<GlobalId> used(target.os == Os::Hsa, data);
      Function& kernel = function(fmt::format("kernel{}", i), true, 13 * i, used);
      Builder builder(kernel, BlockId(0));
      builder.emit(Opcode::S_MOV_B32, {physical(reg::sgpr(20 + 21 * i))}, {imm(0)});
      if (i == 1 && target.has(Feature::FlatAddressSpace) && !target.atLeast(Generation::Gfx10))
        builder.emit(Opcode::S_MOV_B32, {physical(reg::kFlatScratchLo)}, {imm(0)});
      if (i == 1 && target.has(Feature::Matrix))
        builder.emit(Opcode::V_ACCVGPR_WRITE_B32_e64, {physical(reg::agpr(40))}, {imm(0)});
      kernel.info.maxFlatWorkGroupSize = 64;
      kernel.info.maxWaves = i == 2 ? 5 : 0;
      kernel.info.frameBytes = 16 * i;
      kernel.info.kernargBytes = 16;
      kernel.info.userSgprCount = 8;
      kernel.info.kernargPreloadDwords = target.has(Feature::KernargPreload) ? i : 0;
      kernel.info.callees.assign(i == 3, data); // It has no code here.
    }
    workspace.write("ours.o", write(OutputKind::Relocatable));
    workspace.assemble(write(OutputKind::Assembly), "theirs.o", fmt::format("-mattr={}", features),
                       target.processor->name, triple);
    SCOPED_TRACE(fmt::format("{} {} {}", triple, target.processor->name, features));
    expectSameOutput("llvm-readelf-22 -h -x .text -x .rodata -x .note {} | grep -E 'ABI|Flags|^0x'",
                     "ours.o", "theirs.o");
  };
  for (const Processor& processor : processors())
    expectSame(Subtarget(processor), "amdgcn-amd-amdhsa", "");
  expectSame(Subtarget(findProcessor("gfx90a")), "amdgcn-amd-amdhsa", "-xnack,+sramecc");
  expectSame(Subtarget(findProcessor("gfx1030")), "amdgcn-amd-amdhsa", "+wavefrontsize64,+cumode");
  for (const char* name : {"tahiti", "gfx906", "gfx1200"}) {
    expectSame(Subtarget(findProcessor(name), Os::Pal), "amdgcn--amdpal", "");
    expectSame(Subtarget(findProcessor(name), Os::Mesa), "amdgcn-mesa-mesa3d", "");
    expectSame(Subtarget(findProcessor(name), Os::None), "amdgcn", "");
  }
}

TEST_F(CodeObject, LoadableIsWhatLldLinks) {
  addEverything();
  expectLinksAsLldDoes();
}

TEST_F(CodeObject, SoIsTheSmallestOne) {
  function("kernel", true, 0);
  expectLinksAsLldDoes();
}

TEST_F(CodeObject, SoIsOneWithNoMetadata) {
  module.target = Subtarget(findProcessor("gfx900"), Os::Pal);
  module.globals[variable("table", "x")].isConstant = true;
  function("kernel", true, 0);
  expectLinksAsLldDoes();
}

TEST_F(CodeObject, SoIsOneWhoseCodeIsPaddedToANewPage) {
  function("kernel", true, 0);
  Global& filler = module.globals[variable("filler", "x")];
  filler.isConstant = true;
  // The read-only segment has about 1.2 KiB besides, so one of these ends it just short of a page.
  for (filler.size = 0xa00; filler.size < 0xd00; filler.size += 0xf0)
    expectLinksAsLldDoes();
}

TEST_F(CodeObject, AHiddenSymbolMustBeDefined) {
  GlobalId missing = variable("missing", "", Visibility::Hidden);
  module.globals[missing].isDefined = false;
  function("kernel", true, 0, {missing});
  EXPECT_NO_THROW(write(OutputKind::Relocatable));
  EXPECT_THROW(write(OutputKind::Loadable), Error);
}

TEST_F(CodeObject, CallersCountTheirCallees) {
  Function& chain = function("chain", true, 1);
  Function& middle = function("middle", false, 2);
  Function& leaf = function("leaf", false, 30);
  Function& ping = function("ping", false, 50);
  Function& pong = function("pong", false, 3);
  Function& recursive = function("recursive", true, 1);
  function("indirect", true, 1).info.hasIndirectCall = true;
  chain.info.callees = {leaf.global, middle.global};
  middle.info.callees = {leaf.global};
  ping.info.callees = {pong.global};
  pong.info.callees = {ping.global};
  recursive.info.callees = {pong.global};
  chain.info.frameBytes = 4;
  middle.info.frameBytes = 16;
  leaf.info.frameBytes = 64;
  std::vector<ResourceUsage> usage = propagateResources(module, emitAll(OutputKind::Loadable));
  EXPECT_TRUE(usage[0] == (ResourceUsage{{31, 32, true}, 84, false}));
  EXPECT_TRUE(usage[5] == (ResourceUsage{{51, 32, true}, 0, true}));
  EXPECT_TRUE(usage[6] == (ResourceUsage{{51, 32, true}, 80, true}));
}

TEST_F(CodeObject, AKernelThatCannotLaunchIsRefused) {
  FunctionInfo& info = function("kernel", true, 200).info;
  EXPECT_THROW(write(OutputKind::Loadable), Error) << "1024 work-items cannot have 201 VGPRs";
  info.maxFlatWorkGroupSize = 256;
  EXPECT_NO_THROW(write(OutputKind::Loadable));
  info.frameBytes = 1 << 20;
  EXPECT_THROW(write(OutputKind::Loadable), Error);
}

} // namespace
} // namespace swell
