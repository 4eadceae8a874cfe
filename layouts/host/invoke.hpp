// std::invoke for one argument. <functional> adds a tenth to a small program's compile time.
#pragma once

#include <type_traits>
#include <utility>

namespace layouts::detail {

template <class Function, class Argument>
decltype(auto) invoke(const Function& function, Argument&& argument) {
  if constexpr (!std::is_member_pointer_v<Function>) {
    return function(std::forward<Argument>(argument));
  } else if constexpr (std::is_member_function_pointer_v<Function> &&
                       requires { (argument.*function)(); }) {
    return (argument.*function)();
  } else if constexpr (std::is_member_object_pointer_v<Function> &&
                       requires { argument.*function; }) {
    return (std::forward<Argument>(argument).*function);
  } else if constexpr (requires { *argument; }) {
    return detail::invoke(function, *argument);
  } else {
    return detail::invoke(function, argument.get());
  }
}

}  // namespace layouts::detail
