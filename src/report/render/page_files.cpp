#include "report/render/page_files.h"

#include <map>

namespace kernelgate {

const std::string& page_file(const std::string& name) {
  static const std::map<std::string, std::string> kFiles{
#include "page_files.inc"
  };
  return kFiles.at(name);
}

}  // namespace kernelgate
