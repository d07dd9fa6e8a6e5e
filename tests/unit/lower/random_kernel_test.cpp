// Random kernels, heavy in memory accesses, leave the same memory with and without `prepare`.
#include "lower/prepare.h"
#include "unit/read/ir_text.h"
#include "unit/read/one_lane.h"

#include <random>

namespace swell {
namespace {

class KernelWriter {
public:
  explicit KernelWriter(unsigned seed) : random_(seed) {}

  std::string write() {
    text_ = R"(@lds = addrspace(3) global [64 x i8] poison, align 16
define amdgpu_kernel void @k(ptr addrspace(1) noalias %own, ptr addrspace(1) %one, i16 %seed,
                             ptr %flat, ptr addrspace(4) %constants) {
%stack = alloca [64 x i8], align 16, addrspace(5)
%other = alloca [64 x i8], align 16
%total = alloca i32, addrspace(5)
call void @llvm.memset(ptr addrspace(5) align 16 %stack, i8 1, i32 64, i1 false)
call void @llvm.memcpy(ptr align 16 %other, ptr addrspace(4) %constants, i32 64, i1 false)
%shared = addrspacecast ptr addrspace(3) @lds to ptr
%id = call i32 @llvm.amdgcn.workitem.id.x()
%start = zext i16 %seed to i32
store i32 %start, ptr addrspace(5) %total
)";
    for (Base& base : bases_)
      base = kBases[below(std::size(kBases))];
    usualSize_ = 1 << below(4);
    statements(2);
    std::string total = value("load i32, ptr addrspace(5) %total");
    line("store i32 {}, ptr addrspace(1) %own", total);
    return text_ + "ret void }";
  }

private:
  struct Base {
    std::string_view type;
    std::string_view name;
  };
  static constexpr Base kBases[] = {
      {"ptr addrspace(1)", "%own"}, {"ptr addrspace(1)", "%one"},      {"ptr", "%flat"},
      {"ptr addrspace(3)", "@lds"}, {"ptr addrspace(5)", "%stack"},    {"ptr", "%other"},
      {"ptr", "%shared"},           {"ptr addrspace(4)", "%constants"}};

  unsigned below(unsigned limit) { return random_() % limit; }
  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + '\n';
  }
  template <class... Args>
  std::string value(fmt::format_string<Args...> format, Args&&... args) {
    std::string name = fmt::format("%v{}", count_++);
    text_ += name + " = ";
    line(format, std::forward<Args>(args)...);
    return name;
  }

  /// An aligned address, within 64 bytes of the base.
  std::string address(Base base, unsigned size) {
    unsigned step = below(std::min(8u, 64 / size - 3));
    std::string index = fmt::format("i32 {}", step);
    std::string pointer(base.name);
    if (below(4) < indexedShare_) {
      if (below(2) == 0) {
        index = "i32 " + value("add nsw i32 %id, {}", static_cast<int>(step) - 2 + (step == 0));
      } else {
        std::string sum = value("add nuw i32 %id, {}", step);
        index = "i64 " + value("zext i32 {} to i64", sum);
      }
    } else if (below(12) == 0 && base.type == "ptr") {
      pointer = value("select i1 {}, ptr {}, ptr %other", condition(), pointer);
    }
    std::string_view flags = below(2) == 0 ? "inbounds nuw" : "";
    return value("getelementptr {} i{}, {} {}, {}", flags, size * 8, base.type, pointer, index);
  }

  std::string total() { return value("load i32, ptr addrspace(5) %total"); }
  std::string condition() {
    std::string bit = value("and i32 {}, 16", total());
    return value("icmp ne i32 0, {}", bit);
  }

  void access() {
    Base base = bases_[below(bases_.size())];
    unsigned size = below(4) != 0 ? usualSize_ : 1 << below(5);
    std::string pointer = address(base, size);
    std::string integer = fmt::format("i{}", size * 8);
    std::string type = size >= 4 && below(4) == 0 ? fmt::format("<{} x half>", size / 2) : integer;
    if (below(5) < 2 && base.name != "%constants") {
      std::string wide = value("sext i32 {} to i127", total());
      std::string data = value("{} i127 {} to {}", size == 16 ? "zext" : "trunc", wide, integer);
      data = value("bitcast {} {} to {}", integer, below(4) == 0 ? "7" : data, type);
      return line("store {} {}, {} {}, align {}", type, data, base.type, pointer, size);
    }
    std::string data = value("load {}, {} {}, align {}", type, base.type, pointer, size);
    std::string bytes = value("bitcast {} {} to <{} x i8>", type, data, size);
    std::string sum = value("call i8 @llvm.vector.reduce.add(<{} x i8> {})", size, bytes);
    std::string scaled = value("mul i32 {}, 33", total());
    std::string term = value("zext i8 {} to i32", sum);
    line("store i32 {}, ptr addrspace(5) %total", value("sub i32 {}, {}", scaled, term));
  }

  void statements(unsigned depth) {
    for (unsigned count = 2 + below(14); count > 0; --count) {
      unsigned label = count_++;
      unsigned kind = depth == 0 ? UINT32_MAX : below(24);
      if (kind < 2) {
        line("br i1 {0}, label %then{1}, label %end{1}\nthen{1}:",
             below(4) == 0 ? "false" : condition(), label);
        statements(depth - 1);
        line("br label %end{0}\nend{0}:", label);
      } else if (kind == 2) {
        line("br label %head{0}\nhead{0}: br label %loop{0}\n"
             "loop{0}: %again{0} = phi i1 [true, %head{0}], [false, %latch{0}]",
             label);
        statements(depth - 1);
        line(
            "br label %latch{0}\nlatch{0}: br i1 %again{0}, label %loop{0}, label %end{0}\nend{0}:",
            label);
      } else {
        access();
      }
    }
  }

  std::mt19937 random_;
  std::string text_;
  unsigned count_ = 0;
  std::array<Base, 2> bases_;
  unsigned usualSize_ = 4;
  unsigned indexedShare_ = below(5);
};

std::map<uint64_t, uint8_t> effects(const std::string& text, unsigned level) {
  auto module = lowerIr(text, level);
  Function& kernel = *named(*module, "k").function;
  prepare(kernel);
  checkForm(kernel);
  OneLane lane(*module);
  // The two pointers without `noalias` overlap.
  lane.launch(kernel, {0x10000, 0x20000, 12345, 0x20010, 0x30000});
  std::erase_if(lane.memory, [](const auto& byte) {
    return byte.first >> 48 == static_cast<uint64_t>(AddressSpace::Private);
  });
  return lane.memory;
}

TEST(Prepare, KeepsTheEffectsOfRandomKernels) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::string text = KernelWriter(seed).write();
    SCOPED_TRACE(text);
    ASSERT_TRUE(effects(text, 0) == effects(text, 2)) << "seed " << seed;
  }
}

} // namespace
} // namespace swell
