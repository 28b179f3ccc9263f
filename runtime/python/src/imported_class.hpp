#pragma once

#include "module.hpp"

namespace kiln::python {

/// A class of a package that the program may import at any time, or never.
class imported_class {
public:
  imported_class(const char* package, const char* name)
      : package_(nb::str(package).release()), name_(name) {}

  /// Null until the package has been imported.
  nb::handle get() {
    if (!found_)
      if (const nb::handle package = PyDict_GetItem(PyImport_GetModuleDict(), package_.ptr()))
        if (nb::object member = nb::getattr(package, name_, nb::none()); member.is_type())
          found_ = member.release();
    return found_;
  }

  bool has_instance(nb::handle object) {
    return get() && PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(found_.ptr()));
  }

private:
  nb::handle package_;
  const char* name_;
  nb::handle found_;
};

} // namespace kiln::python
