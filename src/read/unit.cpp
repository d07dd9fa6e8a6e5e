#include "read/unit.h"

#include <algorithm>

namespace swell {
namespace {

using KindName = std::pair<std::string_view, MetadataKind>;
constexpr KindName kMetadataKinds[] = {
    {"tbaa", MetadataKind::Type},
    {"dbg", MetadataKind::Debug},
    {"noalias", MetadataKind::NoAlias},
    {"alias.scope", MetadataKind::Scope},
    {"fpmath", MetadataKind::Accuracy},
    {"llvm.loop", MetadataKind::Loop},
    {"noalias.addrspace", MetadataKind::ExcludedSpaces},
    {"mmra", MetadataKind::MemoryModel},
    {"amdgpu.noclobber", MetadataKind::NoClobber},
    {"invariant.load", MetadataKind::Invariant},
    {"nontemporal", MetadataKind::NonTemporal},
    {"amdgpu.no.fine.grained.memory", MetadataKind::NoFineGrainedMemory},
    {"amdgpu.no.remote.memory", MetadataKind::NoRemoteMemory},
    {"amdgpu.ignore.denormal.mode", MetadataKind::IgnoreDenormalMode},
    {"atomic.ignore.denormal.mode", MetadataKind::IgnoreDenormalMode},
    {"kernel_arg_name", MetadataKind::ArgumentNames},
    {"kernel_arg_type", MetadataKind::ArgumentTypes},
    {"kernel_arg_base_type", MetadataKind::ArgumentBaseTypes},
    {"kernel_arg_access_qual", MetadataKind::ArgumentAccesses},
    {"kernel_arg_type_qual", MetadataKind::ArgumentQualifiers},
    {"reqd_work_group_size", MetadataKind::RequiredSize},
    {"work_group_size_hint", MetadataKind::SizeHint},
    {"vec_type_hint", MetadataKind::VectorTypeHint},
    {"absolute_symbol", MetadataKind::AbsoluteSymbol}};

} // namespace

MetadataKind metadataKindOf(std::string_view name) {
  const auto* row = std::ranges::find(kMetadataKinds, name, &KindName::first);
  return row == std::end(kMetadataKinds) ? MetadataKind::Other : row->second;
}

std::string_view nameOf(MetadataKind kind) {
  return std::ranges::find(kMetadataKinds, kind, &KindName::second)->first;
}

void refuseConvention(std::string_view name, SourceLocation location) {
  fail(location, "the calling convention '{}' is not supported", name);
}

void refuseFunctionProperty(std::string_view name, SourceLocation location) {
  fail(location, "a function's '{}' is not supported", name);
}

} // namespace swell
