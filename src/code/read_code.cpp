#include "code/read_code.h"

#include <unordered_map>

#include "code/built_files.h"
#include "code/bundle.h"
#include "code/bytes.h"
#include "code/code_object.h"
#include "code/hasher.h"
#include "model/kernel_name.h"
#include "util/hash.h"
#include "util/io/input.h"
#include "util/io/leftovers.h"
#include "util/io/mapped_file.h"
#include "util/parsing/json_document.h"
#include "util/text.h"
#include "util/unicode.h"

namespace kernelgate {
namespace {

/// Triton allocates all LDS at the launch, and notes the amount beside the code object.
uint32_t triton_lds(const fs::path& file) {
  constexpr size_t kLargestNote = size_t{16} << 20U;
  const fs::path note = fs::path(file).replace_extension(".json");
  const fs::path list = note.parent_path() / ("__grp__" + note.filename().string());
  if (file.extension() != ".hsaco" || !(fs::is_regular_file(note) || fs::exists(list))) return 0;
  const JsonDocument settings(read_whole_text(note, kLargestNote));
  if (!settings.fault().empty())
    throw Error("{}: damaged, so compile the kernel again ({})", note.string(), settings.fault());
  return static_cast<uint32_t>(
      std::clamp<double>(settings.number("/shared").value_or(0), 0, INT32_MAX));
}

/// A file like this would otherwise be passed over, and its kernels would seem to be removed.
bool should_hold_code(const fs::path& file, std::string_view bytes) {
  const fs::path ending = file.extension();
  return ending == ".hsaco" || ending == ".hipfb" || ending == ".co" ||
         (bytes.empty() && (ending == ".so" || ending == ".a" || ending == ".o"));
}

/// The hashes of a build's code objects, by architecture.
using ObjectHashes = std::map<std::string, std::set<uint64_t>>;

/// Unpacks one file down to its code objects.
class BuiltFile {
 public:
  BuiltFile(const fs::path& path, uint64_t place, BuiltCode& code, ObjectHashes& objects)
      : path_(path),
        file_(path_),
        launch_lds_(triton_lds(path_)),
        code_(code),
        objects_(objects),
        name_(path_),
        place_(place) {}

  void read() {
    const std::string_view bytes = file_.bytes();
    if (should_hold_code(path_, bytes)) refuse_git_leftovers(name_, bytes.substr(0, 100));
    try {
      if (is_archive(bytes)) {
        read_archive(bytes);
      } else if (bytes.starts_with("KPAK")) {
        refuse_kpack();
      } else if (bytes.starts_with("!<thin>")) {
        pass_over("a thin archive holds no code; give its members");
      } else if (!read_container(bytes) && should_hold_code(path_, bytes)) {
        fail_as_damaged("this is no ELF file and no bundle");
      }
    } catch (const Error& error) {
      throw Error("{}: {}", name_, error.what());
    }
  }

 private:
  [[noreturn]] static void refuse_kpack() {
    throw Error(
        "the kernels were moved into a kpack archive, as in TheRock's packages, and kernelgate "
        "does not read those; give the library as it was built, before it was split");
  }

  void pass_over(std::string_view reason) {
    code_.unread.push_back({place_, fmt::format("{}: {}", name_, reason)});
    code_.unclear_places.insert(place_);
  }

  void read_archive(std::string_view bytes) {
    const uint64_t archive = place_;
    for (const ArchiveMember& member : archive_members(bytes)) {
      name_ = fmt::format("{}({})", path_.string(), member.name);
      place_ = Hasher().add(archive).add(member.name).value();
      read_container(member.bytes);
    }
  }

  /// False if the bytes are of no kind that can hold code.
  bool read_container(std::string_view bytes) {
    if (is_bundle(bytes)) {
      read_bundles(bytes);
    } else if (is_elf(bytes)) {
      read_elf(ElfFile(bytes));
    } else {
      code_.unclear_places.insert(place_);
      return false;
    }
    return true;
  }

  void read_elf(const ElfFile& elf) {
    if (elf.header().e_machine == EM_AMDGPU) return read_device_code(elf);
    if (elf.section(".rocm_kpack_ref") != nullptr) refuse_kpack();
    if (const ElfSection* bundles = elf.section(".hip_fatbin")) {
      if (bundles->bytes.find_first_not_of('\0') == std::string_view::npos)
        pass_over("its section .hip_fatbin is empty; give the file as it was built");
      read_bundles(bundles->bytes);
    } else if (elf.section("__CLANG_OFFLOAD_BUNDLE__") != nullptr ||
               elf.section(".llvm.offloading") != nullptr) {
      pass_over("it was built with -fgpu-rdc or for OpenMP; give the linked HIP file");
    } else if (elf.section(".nv_fatbin") != nullptr || elf.header().e_machine == EM_CUDA) {
      pass_over("its code is for NVIDIA GPUs, which kernelgate does not read");
    } else if (elf.sections().empty()) {
      pass_over("its table of sections was stripped; give the file as it was built");
    }
  }

  void read_bundles(std::string_view bytes) {
    visit_bundles(bytes, [&](std::string_view id, std::string_view entry) {
      if (id.starts_with("host-")) return;
      const bool is_portable = entry.starts_with("BC\xC0\xDE") || contains(id, "spirv");
      if (is_portable)
        return pass_over(fmt::format("{} is not machine code yet", shorten(printable(id), 80)));
      if (const ElfFile elf(entry); elf.header().e_machine == EM_AMDGPU)
        return read_device_code(elf);
      fail_as_damaged("a bundle's entry is no AMD code object");
    });
  }

  void read_device_code(const ElfFile& elf) {
    if (elf.header().e_type == ET_REL)
      return pass_over("the code object is not linked; link it with `ld.lld -shared`");
    CodeObject found = read_code_object(elf, launch_lds_);
    for (KernelCode& kernel : found.kernels) {
      const auto [known, is_new] = demangled_.try_emplace(kernel.name);
      if (is_new) known->second = name_in_any_build(kernel.name);
      kernel.name = known->second;
      kernel.file = path_;
      kernel.place = place_;
      code_.kernels.push_back(std::move(kernel));
    }
    if (!found.is_known) code_.unknown_archs.insert(found.arch);
    objects_[found.arch].insert(found.hash);
    file_.drop_pages();
  }

  const fs::path& path_;
  MappedFile file_;
  uint32_t launch_lds_;
  BuiltCode& code_;
  ObjectHashes& objects_;
  std::string name_;  ///< With the archive's member that is being read.
  uint64_t place_;
  std::unordered_map<std::string, std::string, QuickHash> demangled_;
};

/// A pointer to a function can come from another code object.
void widen_pointers(std::vector<KernelCode>& kernels, const ObjectHashes& objects) {
  std::map<std::string, Hasher> builds;
  for (const auto& [arch, hashes] : objects) {
    for (const uint64_t hash : hashes) builds[arch].add(hash);
  }
  for (KernelCode& kernel : kernels) {
    if (kernel.hash.reach == Reach::Pointer)
      kernel.hash.context = Hasher(builds[kernel.arch]).add(kernel.hash.context).value();
  }
}

}  // namespace

BuiltCode read_code(const std::vector<fs::path>& paths) {
  BuiltCode code;
  ObjectHashes objects;
  for (size_t i = 0; i < paths.size(); ++i) {
    const fs::path& path = paths[i];
    const size_t kernels = code.kernels.size();
    const size_t unread = code.unread.size();
    for (const auto& [file, within] : built_files(path))
      BuiltFile(file, Hasher().add(i).add(within.native()).value(), code, objects).read();
    if (code.kernels.size() > kernels) continue;
    if (code.unread.size() > unread) throw Error("{}", code.unread[unread].message);
    throw Error(
        "{}: holds no AMD GPU kernels; give a HIP library, program, object file, archive, bundle "
        "or code object, or a folder with such files, such as a Triton cache",
        path.string());
  }
  widen_pointers(code.kernels, objects);
  return code;
}

}  // namespace kernelgate
